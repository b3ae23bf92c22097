package table

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
)

// Which of its input's rows a table_input keeps the fields of.
const (
	keepNone    = "none"
	keepMatched = "matched"
	keepAll     = "all"
)

// rowQuery is a table_input whose query is bound to the rows of another step.
type rowQuery struct {
	options  *loader.Options
	scope    *loader.Scope
	session  *connectors.Session
	binder   *binder
	query    template
	kept     int   // of the fields, how many are the input's
	sqlField []int // none, or the one that holds the query
	fields   []loader.Field
	rows     int          // of the input, so far
	given    loader.Batch // those rows, for a query that runs once
}

func (q *rowQuery) Describe(ctx context.Context, scope *loader.Scope) (rows loader.Rows, err error) {
	q.scope = scope
	if q.session, err = connectors.SessionFor(ctx, scope, q.options.Text("connection")); err != nil {
		return rows, err
	}
	sql, err := q.session.Dialect.Traits().Syntax.OneQuery(q.options.Text("sql"))
	if err == nil {
		q.binder, err = newBinder(ctx, q.session, q.options, "sql", scope.Input().Fields())
	}
	if err == nil {
		sql, err = q.binder.numberMarks(ctx, sql, !q.options.Bool("each_row"))
	}
	if err == nil {
		err = q.binder.findFields(ctx, sql)
	}
	if err == nil {
		q.query, err = q.binder.compile(sql)
	}
	if err == nil {
		rows.Fields, err = describeQuery(ctx, q.session, q.statement(nil, 0))
	}
	if err == nil && q.options.Has("sql_field") {
		q.sqlField, err = scope.Input().Find("sql_field", q.options.Text("sql_field"))
	}
	for i, field := range rows.Fields {
		// The constants of a sample say nothing of sizes, nor that a number is whole.
		if kind := field.Type.Kind; q.sqlField != nil && (kind == loader.Text || kind == loader.Decimal) {
			rows.Fields[i].Type = loader.Type{Kind: kind}
		} else if q.sqlField != nil && kind == loader.Integer {
			rows.Fields[i].Type = loader.Type{Kind: loader.Decimal}
		}
	}
	if q.options.Text("keep") != keepNone {
		rows.Fields, q.kept = slices.Concat(scope.Input().Fields(), rows.Fields), len(scope.Input().Fields())
	}
	renameRepeats(rows.Fields)
	q.fields = rows.Fields
	return rows, err
}

func (q *rowQuery) statement(values []loader.Vector, row int) connectors.Statement {
	return connectors.Statement{SQL: q.query.sql, Args: q.binder.appendArgs(nil, q.query, values, row), Reused: q.options.Bool("each_row")}
}

func (q *rowQuery) Stream(ctx context.Context, scope *loader.Scope) error {
	q.session.Show(connectors.Statement{Purpose: "read the source", SQL: q.query.sql})
	err := relay(ctx, scope, q.session, func(batch *loader.Batch, send sender) error { return q.answer(ctx, batch, send) })
	if err == nil && q.rows == 0 && !q.options.Bool("each_row") {
		return q.wrongRows("none")
	} else if err == nil && q.rows < q.binder.rowsNeeded() && !q.options.Bool("each_row") {
		return q.wrongRows("fewer")
	}
	return err
}

func (q *rowQuery) wrongRows(given string) *loader.Error {
	needed := "one row"
	if rows := q.binder.rowsNeeded(); rows > 1 {
		needed = strconv.Itoa(rows) + " rows"
	}
	return loader.Errorf("the query needs %s to take its values from, and the input has %s", needed, given).Hintf("To run it for each row, say each_row: true.")
}

func (q *rowQuery) answer(ctx context.Context, batch *loader.Batch, send sender) error {
	once := !q.options.Bool("each_row")
	if q.rows += batch.Len(); once && q.rows > q.binder.rowsNeeded() {
		return q.wrongRows("more").At(batch.Place(batch.Len() - 1))
	}
	if once {
		if q.given.Add(batch); q.rows < q.binder.rowsNeeded() {
			return nil
		}
		batch = &q.given
	}
	values, err := q.binder.values(ctx, batch)
	if err != nil {
		return err
	}
	if once && q.kept == 0 && q.options.Int("limit") == 0 && q.session.Writers() == 0 {
		cursor, err := q.session.Stream(ctx, q.statement(values, 0))
		if err != nil {
			return err
		}
		defer cursor.Close()
		return cursor.Each(send)
	}
	if once {
		batch = batch.Slice(0, 1)
	}
	// The connection is never held while a reader is waited for.
	found := answers{rowQuery: q, asking: batch, spool: loader.NewSpool()}
	defer found.spool.Close()
	if err := eachRow(ctx, q.scope, q.session, batch, func(session *connectors.Session, row int) error {
		st := q.statement(values, row)
		if q.sqlField != nil {
			text, _ := batch.Columns[q.sqlField[0]].At(row)
			sql, err := session.Dialect.Traits().Syntax.OneQuery(string(text))
			if st = (connectors.Statement{SQL: sql}); err != nil {
				return err
			}
		}
		return session.Query(ctx, st, func(cursor *connectors.Cursor) error { return found.read(ctx, cursor, row) })
	}); err != nil {
		return err
	}
	if err := found.flush(); err != nil {
		return err
	}
	return drain(ctx, found.spool, send)
}

// answers gathers what the query gives for the rows of a batch.
type answers struct {
	*rowQuery
	asking *loader.Batch
	spool  *loader.Spool
	batch  *loader.Batch
}

var errEnough = errors.New("enough rows")

func (a *answers) read(ctx context.Context, cursor *connectors.Cursor, asker int) error {
	most, taken := mostRows(a.options), 0
	fit, err := a.fitting(cursor.Fields())
	if err != nil {
		return err
	}
	err = cursor.Each(func(found *loader.Batch) error {
		found, err := fit(ctx, found)
		if err != nil {
			return err
		}
		for row := range found.Len() {
			if taken == most {
				return errEnough
			}
			if err := a.add(asker, found, row); err != nil {
				return err
			}
			taken++
		}
		return nil
	})
	switch {
	case err != nil && !errors.Is(err, errEnough):
		return err
	case taken == 0 && a.options.Text("keep") == keepAll:
		return a.add(asker, nil, 0)
	}
	return nil
}

// fitting gives what brings the rows of a field's query to the types that the step has announced.
func (a *answers) fitting(given []loader.Field) (func(context.Context, *loader.Batch) (*loader.Batch, error), error) {
	if a.sqlField == nil {
		return func(_ context.Context, batch *loader.Batch) (*loader.Batch, error) { return batch, nil }, nil
	}
	wanted := a.fields[a.kept:]
	if len(given) != len(wanted) {
		return nil, loader.Errorf("the row's query gives %d columns, and sql has %d", len(given), len(wanted))
	}
	feeds := make([]connectors.Feed, len(wanted))
	for i, field := range wanted {
		feeds[i] = connectors.Feed{Column: connectors.Column{Name: field.Name, Type: field.Type}, Field: i}
	}
	fitter, err := connectors.NewFitter(given, feeds, a.binder.zone)
	return func(ctx context.Context, batch *loader.Batch) (*loader.Batch, error) {
		fitted, err := fitter.Fit(ctx, batch)
		if err != nil { // the row to blame is not one of these
			return nil, loader.Errorf("%s", loader.Errors(err)[0].Message)
		}
		return fitted, nil
	}, err
}

// add takes a row of a result, or without one a row of NULL.
func (a *answers) add(asker int, found *loader.Batch, row int) error {
	if a.batch == nil {
		a.batch = &loader.Batch{Columns: make([]loader.Vector, len(a.fields))}
	}
	size := 0
	for i := range a.batch.Columns {
		switch column := &a.batch.Columns[i]; {
		case i < a.kept:
			column.AppendFrom(&a.asking.Columns[i], asker)
		case found == nil:
			column.AppendNull()
		default:
			column.AppendFrom(&found.Columns[i-a.kept], row)
		}
		size += len(a.batch.Columns[i].Data)
	}
	if a.batch.AddPlace(a.asking.Place(asker)); a.batch.Len() < loader.BatchRows && size < loader.BatchBytes {
		return nil
	}
	return a.flush()
}

func (a *answers) flush() error {
	batch := a.batch
	if a.batch = nil; batch == nil {
		return nil
	}
	return a.spool.Add(batch)
}
