package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/connectors/tasks"
	"github.com/ladle-etl/ladle/dimension"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

// layoutOptions are those options of a dimension that say how any tool's table is read.
var layoutOptions = []string{"key", "surrogate_key", "valid_from", "valid_to", "version", "current_flag", "open_end"}

func auditSpec() *job.Spec {
	options := []loader.Option{
		{Name: "table", Type: loader.TableOption, Required: true, Help: "The dimension, as `TABLE` or `CONN:TABLE`."},
		{Name: "connection", Type: loader.ConnectionOption, Help: "The connection profile. By default that of dimensions."},
		{Name: "ends", Type: loader.ChoiceOption, Choices: []string{string(dimension.ExclusiveEnds), string(dimension.InclusiveEnds)},
			Help: "Whether a version ends at the start of the next, or just before it. By default, what most of the table does."},
	}
	for _, option := range dimension.Spec().Options {
		if option.Required, option.Default = false, ""; slices.Contains(layoutOptions, option.Name) {
			options = append(options, option)
		}
	}
	return &job.Spec{
		Spec: loader.Spec{
			Kind: "audit", Category: tasks.RunCategory, Summary: "Fail if a type 2 table has overlaps or other faults, as `ladle audit` does.",
			Help:    "It changes nothing. Ladle remembers the options of a table that it loaded; for any other, give `key` and the columns.",
			Example: "- audit: dim_customer", Options: options,
		},
		Short: "table",
		New: func(options *loader.Options) (job.Task, error) {
			return job.TaskFunc(func(ctx context.Context, scope *job.Scope) error { return audit(ctx, scope, options) }), nil
		},
	}
}

func audit(ctx context.Context, scope *job.Scope, options *loader.Options) (err error) {
	const examples = 5
	query := dimension.AuditQuery{Table: options.Text("table"), Ends: dimension.Ends(options.Text("ends")), Examples: examples}
	if query.Defaults, err = scope.Defaults(dimension.Spec().Kind); err != nil {
		return err
	}
	for _, name := range layoutOptions {
		if options.Has(name) {
			query.Settings = append(query.Settings, layoutSetting(options, name))
		}
	}
	connection := options.Text("connection")
	if named, table, has := strings.Cut(query.Table, ":"); has && !strings.Contains(named, `"`) {
		connection, query.Table = named, table
	}
	if at := slices.IndexFunc(query.Defaults, func(s loader.Setting) bool { return s.Name == "connection" }); at >= 0 && connection == "" {
		connection, _ = query.Defaults[at].Value.(string)
	}
	connection = cmp.Or(connection, loader.DefaultConnection)
	session, err := tasks.Connect(ctx, scope, connection, true)
	if err != nil {
		return err
	}
	defer session.Close()
	if table, err := session.Find(ctx, query.Table); err == nil && table.Missing && scope.DryRun() {
		scope.Notef("there is no table %s yet", query.Table)
		return nil
	}
	report, err := dimension.Audit(ctx, session, query)
	if err != nil {
		return err
	}
	if scope.SetResult(report); len(report.Faults) == 0 {
		scope.Notef("no faults in %s", job.Count(int(report.Versions), "version"))
		return nil
	}
	var kinds []string
	for _, fault := range report.Faults {
		kinds = append(kinds, fmt.Sprintf("%s: %d", strings.ReplaceAll(string(fault.Kind), "_", " "), fault.Count))
	}
	return loader.Errorf("%s has %s (%s)", report.Table, job.Count(int(report.Unmended()), "fault"), strings.Join(kinds, ", ")).
		Hintf("To see them, run: ladle audit %s:%s", connection, query.Table)
}

func layoutSetting(options *loader.Options, name string) loader.Setting {
	setting := loader.Setting{Name: name}
	switch {
	case options.Pairs(name) != nil:
		setting.Value = options.Pairs(name)
	case options.List(name) != nil:
		setting.Value = options.List(name)
	case !options.IsNull(name):
		setting.Value = options.Text(name)
	}
	return setting
}
