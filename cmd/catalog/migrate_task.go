package catalog

import (
	"context"

	"path/filepath"
	"slices"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/connectors/tasks"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
	"github.com/ladle-etl/ladle/migrations"
)

func migrateSpec() *job.Spec {
	return &job.Spec{
		Spec: loader.Spec{
			Kind: "migrate", Category: tasks.RunCategory, Summary: "Apply the pending migrations, as `ladle migrate up` does.",
			Example: "- migrate: dw",
			Options: []loader.Option{
				connectors.ConnectionOption(),
				{Name: "dir", Type: loader.PathOption, Default: "migrations", Help: "The folder of the migrations."},
				{Name: "to", Type: loader.IntegerOption, Help: "Stop after this version."},
				{Name: "table", Type: loader.TextOption, Default: migrations.DefaultTable, Help: "The table that records what is applied."},
				{Name: "out_of_order", Type: loader.BooleanOption, Default: "false", Help: "Also apply a migration that is older than one already applied."},
			},
		},
		Short:   "connection",
		New:     func(options *loader.Options) (job.Task, error) { return migrateTask{options}, nil },
		Effects: func([]loader.Setting) job.Effects { return job.Effects{AltersTables: true} },
	}
}

type migrateTask struct{ options *loader.Options }

// Check implements job.Checker. It is a dry run.
func (t migrateTask) Check(ctx context.Context, scope *job.Scope) error { return t.Run(ctx, scope) }

func (t migrateTask) Run(ctx context.Context, scope *job.Scope) (err error) {
	project := migrations.Project{Table: t.options.Text("table"), OutOfOrder: t.options.Bool("out_of_order")}
	if project.Files, err = migrations.ReadDir(scope.Path(t.options.Text("dir"))); err != nil {
		return err
	}
	if project.Session, err = tasks.Connect(ctx, scope, t.options.Text("connection"), false); err != nil {
		return err
	}
	defer project.Session.Close()
	to := int64(migrations.Newest)
	if t.options.Has("to") {
		to = int64(t.options.Int("to"))
	}
	states, err := project.Status(ctx)
	pending := slices.DeleteFunc(states, func(state migrations.State) bool { return state.Applied || state.Version > to })
	switch {
	case err != nil:
		return err
	case len(pending) == 0:
		scope.Notef("nothing is pending")
	case scope.DryRun():
		scope.Notef("would apply %s", job.Count(len(pending), "migration"))
	}
	if scope.DryRun() {
		return nil
	}
	// Where DDL commits, a migration that is cut off stands in part, and is not recorded.
	inParts := len(pending) > 0 && !project.Session.Dialect.Traits().TransactionalDDL
	if inParts {
		scope.Committing(ctx)
	}
	if err := project.Session.LeaveStandIn(ctx); err != nil {
		return err
	}
	moves, err := project.Up(ctx, to)
	for _, move := range moves {
		scope.Notef("applied %s", filepath.Base(move.File))
	}
	if scope.SetResult(map[string]any{"migrations": append([]migrations.Move{}, moves...)}); err != nil && inParts {
		scope.LeftChanges()
	}
	return err
}
