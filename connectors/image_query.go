package connectors

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"sync"

	"github.com/jmoiron/sqlx"

	"github.com/ladle-etl/ladle/loader"
)

// imageQuery reads the images of a part, once that part's condition is added.
type imageQuery struct {
	sql       string // empty if a column has no image in SQL
	aggregate bool
	dialect   Dialect

	mu        sync.Mutex
	summaries []Row // of the parts that were read
}

func (s *Session) spellImages(imager Imager, scan ImageScan) *imageQuery {
	texts := []string{spellNulls(s.Dialect, scan.Columns), "d." + s.Dialect.Quote(scan.ID.Name)}
	for _, column := range scan.Columns {
		text, ok := imager.ImageText("d."+s.Dialect.Quote(column.Name), column)
		if !ok {
			return &imageQuery{}
		}
		texts = append(texts, text)
	}
	filter, where := "", scan.where()
	if scan.Summary != "" {
		filter = " filter (where " + scan.Where + ")"
	}
	list, aggregate := imager.JoinImages(texts, filter)
	if aggregate {
		list = "count(*)" + filter + ", " + list
		if scan.Summary != "" {
			list, where = list+",\n  "+scan.Summary, scan.Among
		}
	}
	// Only the part may choose the way through the table, or each part could read it from the start.
	return &imageQuery{dialect: s.Dialect, sql: fmt.Sprintf("select %s\nfrom %s d\nwhere (%s) is true\n  and ", list, s.Quote(scan.Table.Name), where), aggregate: aggregate}
}

// read visits all rows of a part, or none: where a value holds the row separator,
// the rows cannot be told apart.
func (q *imageQuery) read(ctx context.Context, db Queryer, part string, visit ImageVisitor) (read bool, err error) {
	const maxPartSize = 32 << 20
	rows, err := db.QueryxContext(ctx, q.sql+part)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	var count int
	var summary Row
	var joined, image sql.RawBytes
	if q.aggregate && rows.Next() {
		summary, err = q.scanAggregate(rows, &count, &joined)
	}
	for ; !q.aggregate && err == nil && rows.Next(); count++ {
		if err = rows.Scan(&image); len(image) == 0 || len(joined) > maxPartSize {
			return false, err
		}
		if count > 0 {
			joined = append(joined, RowSeparator)
		}
		joined = append(joined, image...)
	}
	if err = cmp.Or(err, rows.Err()); err != nil {
		return false, err
	}
	if count > 0 {
		if bytes.Count(joined, []byte{RowSeparator}) != count-1 {
			return false, nil
		}
		for row := range bytes.SplitSeq(joined, []byte{RowSeparator}) {
			visit(splitImage(row))
		}
	}
	if len(summary) > 0 {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.summaries = append(q.summaries, summary)
	}
	return true, nil
}

// summaryCells receive the aggregates that follow the images.
func (q *imageQuery) summaryCells(rows *sqlx.Rows) (cells []cell, err error) {
	const images = 2
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	for _, column := range types[images:] {
		cells = append(cells, cell{ResultColumn: q.dialect.Result(column), size: new(int)})
	}
	return cells, nil
}

// scanAggregate reads the one row of a part, and gives its summary.
func (q *imageQuery) scanAggregate(rows *sqlx.Rows, count *int, joined *sql.RawBytes) (summary Row, err error) {
	cells, err := q.summaryCells(rows)
	if err != nil {
		return nil, err
	}
	targets := []any{count, joined}
	for i := range cells {
		targets = append(targets, &cells[i])
	}
	if err := rows.Scan(targets...); err != nil {
		return nil, err
	}
	batch := &loader.Batch{}
	for _, c := range cells {
		batch.Columns = append(batch.Columns, c.vector)
	}
	return RowAt(batch, 0), nil
}
