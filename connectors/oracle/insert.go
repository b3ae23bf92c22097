package oracle

import (
	"bytes"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"
	goora "github.com/sijms/go-ora/v2"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
)

// go-ora holds all rows of a round trip in memory, several times over.
const (
	rowsPerTrip  = 4096
	bytesPerTrip = 2 << 20
)

// inserter loads by array-bound inserts.
type inserter struct {
	dialect Dialect
	start   string
	columns []connectors.Column
	charset *charset // read once a value needs it
}

// row is a row of a batch, and its number across the batches.
type row struct {
	batch      *loader.Batch
	at, number int
}

func (r row) value(column int) []byte {
	value, _ := r.batch.Columns[column].At(r.at)
	return value
}

// Bulk implements connectors.Driver.
func (d Dialect) Bulk(table connectors.TableName, columns []connectors.Column) connectors.BulkLoader {
	return &inserter{dialect: d, start: connectors.InsertInto(d, connectors.QuoteTable(d, table), columns), columns: columns}
}

func (in *inserter) Describe() string {
	return in.statement(func(i int) string { return fromText(in.dialect.Placeholder(i+1), in.columns[i]) })
}

func (in *inserter) statement(place func(column int) string) string {
	places := make([]string, len(in.columns))
	for i := range places {
		places[i] = place(i)
	}
	return in.start + "\nvalues (" + strings.Join(places, ", ") + ")"
}

func (in *inserter) Load(ctx context.Context, link connectors.Link, batches []*loader.Batch) error {
	var pending []row
	number, pendingSize := 0, 0
	flush := func() error {
		rows := pending
		pending, pendingSize = pending[:0], 0
		return in.insertArray(ctx, link.Tx, rows)
	}
	for _, batch := range batches {
		for at := range batch.Len() {
			r := row{batch: batch, at: at, number: number}
			number++
			size, long, err := in.inspect(ctx, link.Tx, r)
			if err == nil && (long || len(pending) == rowsPerTrip || pendingSize >= bytesPerTrip) {
				err = flush()
			}
			if err == nil && long {
				err = in.insertAlone(ctx, link.Tx, r)
			}
			if err != nil {
				return err
			}
			if !long {
				pending, pendingSize = append(pending, r), pendingSize+size
			}
		}
	}
	return flush()
}

// inspect measures a row, and refuses a value that Oracle would change without a word.
func (in *inserter) inspect(ctx context.Context, tx *sqlx.Tx, r row) (size int, long bool, err error) {
	for i := range in.columns {
		column, value := &in.columns[i], r.value(i)
		size, long = size+len(value), long || isLong(len(value), *column)
		var fault *loader.Error
		switch kind := column.Type.Kind; {
		case kind == loader.Decimal && len(value) >= maxDigits && !fitsNumber(value):
			fault = loader.Errorf("%s is beyond what a NUMBER holds exactly", loader.Show(string(value))).
				Hintf("Use a text column, or round the value in the source.")
		case kind == loader.Text && !isASCII(value) && !isNational(*column):
			if in.charset == nil {
				env, err := readEnvironment(ctx, tx)
				if err != nil {
					return 0, false, err
				}
				in.charset = &env.charset
			}
			if lost, lacks := in.charset.lacks(string(value)); lacks {
				fault = loader.Errorf("%s holds %q, which the database's character set, %s, lacks", loader.Show(string(value)), lost, in.charset.name).
					Hintf(charsetHint)
			}
		}
		if fault != nil {
			fault.Column = column.Name
			return 0, false, &connectors.RowError{Row: r.number, Err: fault, Checked: true}
		}
	}
	return size, long, nil
}

// fitsNumber reports whether a NUMBER holds a canonical decimal without rounding it.
func fitsNumber(value []byte) bool {
	const highestPair, lowestPair = 62, -65 // 1e-130 to just under 1e126
	whole, fraction, _ := bytes.Cut(bytes.TrimPrefix(value, []byte("-")), []byte("."))
	digits := slices.Concat(whole, fraction)
	first, last := bytes.IndexAny(digits, "123456789"), bytes.LastIndexAny(digits, "123456789")
	pairOf := func(at int) int { return (len(whole) - 1 - at) >> 1 }
	return first < 0 || pairOf(first)-pairOf(last) < maxDigits/2 && pairOf(first) <= highestPair && pairOf(first) >= lowestPair
}

// insertArray finds the row that Oracle refuses by halving: go-ora does not tell
// which it was, and Oracle keeps the others.
func (in *inserter) insertArray(ctx context.Context, tx *sqlx.Tx, rows []row) error {
	if len(rows) == 0 {
		return nil
	}
	if _, err := tx.ExecContext(ctx, "savepoint ladle_rows"); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, in.Describe(), in.arrays(rows)...)
	if len(rows) == 1 || !blamesRow(err) {
		return blame(rows[0], err)
	}
	if _, failed := tx.ExecContext(ctx, "rollback to savepoint ladle_rows"); failed != nil {
		return err
	}
	half := len(rows) / 2
	if err := in.insertArray(ctx, tx, rows[:half]); err != nil {
		return err
	}
	return in.insertArray(ctx, tx, rows[half:])
}

// arrays gives a slice for each column. Oracle takes empty text for NULL.
func (in *inserter) arrays(rows []row) []any {
	arrays := make([]any, len(in.columns))
	for i, column := range in.columns {
		if isNational(column) {
			values := make([]goora.NVarChar, len(rows))
			for n, r := range rows {
				values[n] = goora.NVarChar(r.value(i))
			}
			arrays[i] = values
			continue
		}
		values := make([]sql.NullString, len(rows))
		for n, r := range rows {
			if value := r.value(i); len(value) > 0 {
				values[n] = sql.NullString{String: asText(string(value), column), Valid: true}
			}
		}
		arrays[i] = values
	}
	return arrays
}

// insertAlone is for a row with a long value, which go-ora cannot send in an array.
func (in *inserter) insertAlone(ctx context.Context, tx *sqlx.Tx, r row) error {
	var args []any
	statement := in.statement(func(i int) string {
		value := r.value(i)
		if len(value) == 0 {
			return "null"
		}
		place, arg := in.dialect.Bind(len(args)+1, string(value), in.columns[i])
		args = append(args, arg)
		return place
	})
	_, err := tx.ExecContext(ctx, statement, args...)
	return blame(r, err)
}

func blame(r row, err error) error {
	if blamesRow(err) {
		return &connectors.RowError{Row: r.number, Err: err}
	}
	return err
}
