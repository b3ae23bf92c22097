// Package table holds the steps that read and write plain tables.
package table

import (
	"context"
	"slices"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
)

// InputSpec describes table_input.
func InputSpec() *loader.Spec {
	return &loader.Spec{
		Kind: "table_input", Category: "Input", Summary: "Read a table, or the result of a query.",
		Help: "The step sees the database as it was before the run wrote anything. Where the next step writes to the " +
			"same connection and every value fits its column, the rows never leave the database.",
		Example: "- table_input:\n    connection: shop\n    sql: select id, name, city from customers where country = :country",
		Ports:   []string{loader.MainPort},
		Options: []loader.Option{
			connectors.ConnectionOption(),
			{Name: "table", Type: loader.TableOption, Help: "A table or view to read whole. Give this or `sql`."},
			{Name: "sql", Type: loader.SQLOption, Help: "One query. `:name` is a bound parameter."},
			{Name: "substitute", Type: loader.BooleanOption, Default: "false", Help: "Replace `${name}` in the query with the variable's text, unquoted."},
		},
		New: newInput,
	}
}

type input struct {
	options *loader.Options
	session *connectors.Session
	query   connectors.Statement
	cursor  *connectors.Cursor
	cancel  context.CancelFunc // ends the cursor's query, whose other rows a driver would read on closing
	spool   *loader.Spool
}

func newInput(options *loader.Options) (loader.Step, error) {
	if options.Has("table") == options.Has("sql") {
		return nil, loader.Invalidf("table_input needs either table or sql")
	}
	return &input{options: options}, checkParams(options, "sql")
}

func (in *input) Describe(ctx context.Context, scope *loader.Scope) (rows loader.Rows, err error) {
	if in.session, err = connectors.SessionFor(ctx, scope, in.options.Text("connection")); err != nil {
		return rows, err
	}
	relation := &loader.Relation{Connection: in.session}
	if dialect := in.session.Dialect; in.options.Has("sql") {
		in.query, err = connectors.BindQuery(dialect.Traits().Syntax, dialect.Placeholder, in.options.Text("sql"), in.options.Param)
	} else {
		var table *connectors.Table
		if table, err = in.session.FindExisting(ctx, in.options.Text("table")); err == nil {
			relation.Table = in.session.Quote(table.Name)
			in.query.SQL = "select * from " + relation.Table
		}
	}
	if err != nil {
		return rows, err
	}
	in.query.Purpose = "read the source"
	relation.SQL, relation.Args = in.query.SQL, in.query.Args

	probe := connectors.Statement{SQL: "select * from (\n" + in.query.SQL + "\n) q where 1 = 0", Args: in.query.Args}
	err = in.session.Query(ctx, probe, func(cursor *connectors.Cursor) error {
		rows.Fields = cursor.Fields()
		return nil
	})
	given := loader.FieldNames(rows.Fields)
	names := loader.UniqueNames(given)
	for i := range rows.Fields {
		rows.Fields[i].Name = names[i]
		rows.Fields[i].Origins = []loader.Origin{{Source: in, Column: i}}
	}
	// A consumer could not name a repeated column in SQL.
	if slices.Equal(given, names) {
		rows.Relation = relation
	}
	return rows, err
}

// Reread implements loader.Rereader.
func (in *input) Reread(ctx context.Context, visit func(*loader.Batch) error) error {
	return in.session.Query(ctx, in.query, func(cursor *connectors.Cursor) error { return cursor.Each(visit) })
}

// Start begins the query before any step writes. On a connection that the run also
// writes, it reads all rows now: a second connection could wait for the run's own locks.
func (in *input) Start(ctx context.Context, scope *loader.Scope) (err error) {
	switch {
	case scope.Taken():
	case in.session.Writers() > 0:
		scope.SetActivity("reading")
		in.spool = loader.NewSpool()
		err = in.Reread(ctx, in.spool.Add)
		in.spool.End()
	default:
		ctx, in.cancel = context.WithCancel(ctx)
		in.cursor, err = in.session.Stream(ctx, in.query)
	}
	return err
}

func (in *input) Stream(ctx context.Context, scope *loader.Scope) error {
	if in.cursor != nil {
		return in.cursor.Each(func(batch *loader.Batch) error { return scope.Send(ctx, batch) })
	}
	for {
		batch, err := in.spool.Next(ctx)
		if batch == nil {
			return err
		}
		if err := scope.Send(ctx, batch); err != nil {
			return err
		}
	}
}

func (in *input) Close() error {
	switch {
	case in.cursor != nil:
		in.cancel()
		return in.cursor.Close()
	case in.spool != nil:
		return in.spool.Close()
	}
	return nil
}
