package table

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
)

// stepper upserts, updates and deletes by a condition. Each edit may change what the
// next row finds, so the rows go one at a time.
type stepper struct {
	*output
	binder               *binder
	find, change, insert template
	result               Result
}

func (out *output) findsByCondition() bool { return out.mode.hasKey() && out.options.Has("where") }

func (out *output) newStepper(ctx context.Context) (s *stepper, err error) {
	s = &stepper{output: out}
	if s.binder, err = newBinder(ctx, out.session, out.options, "where", out.scope.Input().Fields()); err != nil {
		return nil, err
	}
	where, err := oneCondition(out.session, out.options.Text("where"))
	if err != nil {
		return nil, unusableWhere(out.options, out.table, err)
	}
	if err := s.binder.findFields(ctx, where); err != nil {
		return nil, err
	}
	var values, set []string
	for i, feed := range out.feeds {
		name := "ladle_value" + strconv.Itoa(i)
		if err := s.binder.add(boundField{name: name, field: feed.Field, column: feed.Column}, feed.StoredType()); err != nil {
			return nil, err
		}
		if values = append(values, ":"+name); !slices.Contains(out.fixed, feed.Column) {
			set = append(set, out.session.Dialect.Quote(feed.Column.Name)+" = :"+name)
		}
	}
	count := "select count(*) from " + out.target() + " where "
	probe, err := s.binder.compile(count + "1 = 0 and " + where)
	if err != nil {
		return nil, err
	}
	if _, err := out.count(ctx, connectors.Statement{SQL: probe.sql, Args: s.binder.appendArgs(nil, probe, nil, 0)}); err != nil {
		return nil, unusableWhere(out.options, out.table, err)
	}
	// The probe has shown that all names are known.
	s.find, _ = s.binder.compile(count + where)
	if out.mode == deleteMode {
		s.change, _ = s.binder.compile("delete from " + out.target() + " where " + where)
	} else if len(set) > 0 {
		s.change, _ = s.binder.compile("update " + out.target() + " set " + strings.Join(set, ", ") + " where " + where)
	}
	if out.mode == upsertMode {
		s.insert, _ = s.binder.compile(out.session.Dialect.Insert(out.target(), out.fed) + " values (" + strings.Join(values, ", ") + ")")
	}
	return s, nil
}

func (s *stepper) setUp(context.Context) error { return nil }

func (s *stepper) start(context.Context) error {
	for _, t := range []template{s.change, s.insert} {
		if t.sql != "" {
			s.session.Show(connectors.Statement{Purpose: "for each row of step " + s.scope.Name(), SQL: t.sql})
		}
	}
	return nil
}

func (s *stepper) write(ctx context.Context) (*Result, error) {
	err := s.scope.Each(ctx, func(batch *loader.Batch) error {
		if _, err := s.fitter.Fit(ctx, batch); err != nil {
			return err
		}
		values, err := s.binder.values(ctx, batch)
		if err != nil {
			return err
		}
		before := s.result
		if err = eachRow(ctx, s.scope, s.session, batch, func(session *connectors.Session, row int) error {
			return s.edit(ctx, session, batch, values, row)
		}); err != nil {
			s.result = before
		}
		return err
	})
	if err == nil && s.result.Deleted > 0 {
		err = s.refuseLoss(s.scope.RejectersAbove())
	}
	s.scope.AddWritten(s.result.Inserted + s.result.Updated + s.result.Deleted)
	return &s.result, err
}

func (s *stepper) edit(ctx context.Context, session *connectors.Session, batch *loader.Batch, values []loader.Vector, row int) (err error) {
	bind := func(t template) connectors.Statement {
		return connectors.Statement{SQL: t.sql, Args: s.binder.appendArgs(nil, t, values, row), Reused: true}
	}
	var met int64
	if s.change.sql == "" || s.scope.DryRun() {
		err = session.Get(ctx, bind(s.find), &met)
	} else {
		met, err = session.Exec(ctx, bind(s.change))
	}
	switch {
	case err != nil:
	case met > 0 && s.mode == deleteMode:
		s.result.Deleted += met
	case met > 0 && s.change.sql == "":
		s.result.Unchanged++
	case met > 0:
		s.result.Updated += met
	case s.refusesMisses():
		return loader.Errorf("no row of %s meets the condition", s.table.Name.Name).InRow(batch, row).Hintf("To let such rows through, say on_miss: count.")
	case s.mode != upsertMode:
		s.result.Unmatched++
	default:
		if s.result.Inserted++; !s.scope.DryRun() {
			_, err = session.Exec(ctx, bind(s.insert))
		}
	}
	return err
}
