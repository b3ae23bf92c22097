package table

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
)

// SequenceSpec describes table_sequence.
func SequenceSpec() *loader.Spec {
	return &loader.Spec{
		Kind: "table_sequence", Category: "Rows", Summary: "Adds to each row the next number of a database's sequence.",
		Help:    "For Oracle and PostgreSQL. Numbers are drawn many at a time, and no more than there are rows. A dry run draws none, and counts from 1.",
		Example: "- table_sequence: {connection: dw, sequence: sales_seq, field: sale_key}",
		Inputs:  loader.OneInput, Ports: []string{loader.MainPort},
		Options: []loader.Option{
			connectors.ConnectionOption(),
			{Name: "sequence", Type: loader.TextOption, Required: true, Help: "The sequence, as name or schema.name."},
			{Name: "field", Type: loader.TextOption, Required: true, Help: "The name of the field that is added."},
		},
		New: func(options *loader.Options) (loader.Step, error) { return &sequence{options: options}, nil },
	}
}

type sequence struct {
	options *loader.Options
	session *connectors.Session
	query   string
}

// No way to make some rows out of nothing is common to the databases, but for a join of literals.
const drawSQL = `
select {next value}
from ({digits}) a, ({digits}) b, ({digits}) c
where a.n * 256 + b.n * 16 + c.n < {rows}`

const mostDrawn = 16 * 16 * 16

func (s *sequence) Describe(ctx context.Context, scope *loader.Scope) (rows loader.Rows, err error) {
	if s.session, err = connectors.SessionFor(ctx, scope, s.options.Text("connection")); err != nil {
		return rows, err
	}
	dialect := s.session.Dialect
	sequencer, has := dialect.(connectors.Sequencer)
	if !has {
		return rows, s.options.Invalidf("sequence", "%s has no sequences", dialect.Traits().Name).
			Hintf("Let the table number its rows, and get the numbers with table_output's key_field.")
	}
	name, _, err := s.session.ParseName(s.options.Text("sequence"))
	if err != nil {
		return rows, err
	}
	var digits []string
	for n := range 16 {
		digits = append(digits, "select "+strconv.Itoa(n)+" as n"+dialect.NoTable())
	}
	s.query = connectors.FillSQL(drawSQL, "next value", sequencer.NextValue(name), "digits", strings.Join(digits, " union all "), "rows", dialect.Placeholder(1))
	s.session.NoteSequence(s.options.Text("sequence"))
	if _, err := s.draw(ctx, nil, 0); err != nil {
		return rows, err
	}
	rows.Fields, err = withFields(scope.Input().Fields(), s.options, "field", integerField(s.options.Text("field")))
	return rows, err
}

func (s *sequence) draw(ctx context.Context, numbers []int64, rows int) ([]int64, error) {
	err := s.session.Query(ctx, connectors.Statement{SQL: s.query, Args: []any{int64(rows)}}, func(cursor *connectors.Cursor) error {
		return cursor.Each(func(batch *loader.Batch) error {
			for row := range batch.Len() {
				text, _ := batch.Columns[0].At(row)
				n, err := strconv.ParseInt(string(text), 10, 64)
				if numbers = append(numbers, n); err != nil {
					return loader.Errorf("the sequence gave %s, which is beyond 64 bits", text)
				}
			}
			return nil
		})
	})
	return numbers, err
}

func (s *sequence) Stream(ctx context.Context, scope *loader.Scope) error {
	var counted int64
	return scope.Each(ctx, func(batch *loader.Batch) (err error) {
		if scope.DryRun() {
			return scope.Send(ctx, withColumns(batch, countOn(&counted, batch.Len())))
		}
		var numbers []int64
		for lines := range slices.Chunk(batch.Lines, mostDrawn) {
			if numbers, err = s.draw(ctx, numbers, len(lines)); err != nil {
				return err
			}
		}
		return scope.Send(ctx, withColumns(batch, connectors.NumberVector(numbers)))
	})
}
