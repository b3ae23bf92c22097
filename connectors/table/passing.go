package table

import (
	"context"
	"errors"
	"slices"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
)

// passing is how table_output hands its rows to the steps that read from it.
type passing struct {
	kept     *loader.Spool      // the source's rows that are not rejected; nil where nothing needs them again
	numbered *connectors.Column // the column for key_field
	highest  int64              // of that column, before the rows were added
}

func (out *output) describeRows() (rows loader.Rows, err error) {
	if out.scope.HasReaders() || out.mode.hasKey() && (out.scope.Rejects() || out.refusesMisses()) {
		out.kept = out.scope.Input().Keep()
	}
	if rows.Fields = out.scope.Input().Fields(); !out.options.Has("key_field") {
		return rows, nil
	}
	at := slices.IndexFunc(out.table.Columns, func(c connectors.Column) bool {
		return (c.Identity || slices.Equal(out.table.PrimaryKey, []string{c.Name})) && c.Type.Kind.IsNumber() && !slices.Contains(out.fed, c)
	})
	if at < 0 {
		return rows, out.options.Invalidf("key_field", "%s has no key that the database numbers", out.table.Name.Name).
			Hintf("Create it with an identity or auto-increment column that no field feeds, or number the rows in a step above.")
	}
	out.numbered = &out.table.Columns[at]
	rows.Fields, err = withFields(rows.Fields, out.options, "key_field", integerField(out.options.Text("key_field")))
	return rows, err
}

func (out *output) readHighestKey(ctx context.Context) (err error) {
	if out.numbered != nil {
		out.highest, err = out.count(ctx, connectors.Statement{
			SQL: "select coalesce(max(" + out.session.Dialect.Quote(out.numbered.Name) + "), 0) from " + out.target(),
		})
	}
	return err
}

// newKeys reads back the numbers that the table gave. They rise in the order of the rows, and the table is locked.
func (out *output) newKeys(ctx context.Context, into *loader.Spool) error {
	key := out.session.Dialect.Quote(out.numbered.Name)
	return out.session.Query(ctx, connectors.Statement{
		Purpose: "read the new keys", Args: []any{out.highest},
		SQL: "select " + key + " from " + out.target() + " where " + key + " > " + out.session.Dialect.Placeholder(1) + " order by 1",
	}, func(cursor *connectors.Cursor) error { return cursor.Each(into.Add) })
}

func (out *output) passOn(ctx context.Context) error {
	if out.scope.Settle(); !out.scope.HasReaders() {
		return nil
	}
	keys := keyQueue{spool: loader.NewSpool()}
	defer keys.spool.Close()
	if out.numbered != nil && !out.scope.DryRun() {
		if err := out.newKeys(ctx, keys.spool); err != nil {
			return err
		}
	}
	keys.spool.End()
	for batch, err := range out.kept.Drain(ctx) {
		if err == nil && out.numbered != nil {
			batch, err = out.addKeys(ctx, batch, &keys)
		}
		if err == nil {
			// What the step has written are the table's rows, and not these.
			out.scope.AddWritten(-int64(batch.Len()))
			err = out.scope.Send(ctx, batch)
		}
		if err != nil {
			return err
		}
	}
	if spare, err := keys.take(ctx, 1); err != nil || spare.Len() == 0 {
		return err
	}
	return out.keysDiffer()
}

func (out *output) addKeys(ctx context.Context, batch *loader.Batch, keys *keyQueue) (*loader.Batch, error) {
	if out.scope.DryRun() {
		return withColumns(batch, countOn(&out.highest, batch.Len())), nil
	}
	numbers, err := keys.take(ctx, batch.Len())
	if err == nil && numbers.Len() < batch.Len() {
		err = out.keysDiffer()
	}
	return withColumns(batch, numbers), err
}

func (out *output) keysDiffer() error {
	return loader.Errorf("the new values of %s in %s cannot be told from the others", out.numbered.Name, out.table.Name.Name).
		Hintf("key_field needs numbers that rise above all stored ones, and no other program adding rows meanwhile. Find them with table_lookup instead.")
}

// keyQueue cuts a spool of one column into other pieces.
type keyQueue struct {
	spool *loader.Spool
	rest  loader.Vector
}

func (q *keyQueue) take(ctx context.Context, rows int) (taken loader.Vector, err error) {
	for taken.Len() < rows {
		if q.rest.Len() == 0 {
			batch, err := q.spool.Next(ctx)
			if batch == nil {
				return taken, err
			}
			q.rest = batch.Columns[0]
		}
		taken.AppendFrom(&q.rest, 0)
		q.rest.Spans = q.rest.Spans[1:]
	}
	return taken, nil
}

func (out *output) Close() error { return closeSpools(out.kept) }

func closeSpools(spools ...*loader.Spool) (err error) {
	for _, spool := range spools {
		if spool != nil {
			err = errors.Join(err, spool.Close())
		}
	}
	return err
}
