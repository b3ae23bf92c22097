package parquet

import (
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/zeebo/xxh3"

	"github.com/ladle-etl/ladle/loader"
)

// A row group, which is held in memory, ends at whichever of these it reaches first.
const (
	groupRows  = 128 << 10
	groupBytes = 32 << 20
)

// dictionaryBytes is where a column's values prove too varied for a dictionary.
const dictionaryBytes = 128 << 10

// writer writes batches whose fields all have full types.
type writer struct {
	schema      orderedGroup
	columns     []writtenColumn
	file        *parquet.Writer
	rows, bytes int // in the present row group
}

type writtenColumn struct {
	name   string
	parser parser
	values []parquet.Value
	room   []byte
}

// findRepetitive tells for each column whether its values repeat enough for a dictionary to repay its cost.
func findRepetitive(sample *loader.Batch) []bool {
	repetitive := make([]bool, len(sample.Columns))
	for i := range repetitive {
		seen := map[uint64]bool{}
		for row := range sample.Len() {
			value, _ := sample.Columns[i].At(row)
			seen[xxh3.Hash(value)] = true
		}
		repetitive[i] = 4*len(seen) < 3*sample.Len()
	}
	return repetitive
}

func newWriter(fields []loader.Field, repetitive []bool) *writer {
	w := &writer{schema: orderedGroup{Group: parquet.Group{}}}
	for i, field := range fields {
		node, parser := writeType(field.Type)
		if repetitive != nil && repetitive[i] && field.Type.Kind != loader.Boolean && node.Type().Kind() != parquet.FixedLenByteArray {
			node = parquet.Encoded(node, &parquet.RLEDictionary)
		}
		w.schema.add(field.Name, parquet.Optional(node))
		w.columns = append(w.columns, writtenColumn{name: field.Name, parser: parser})
	}
	return w
}

// open chooses the pages and encodings that every reader knows.
func (w *writer) open(to io.Writer, codec compress.Codec) {
	const allPages, leastPage, mostPage = 32 << 20, 4 << 10, 256 << 10
	w.file = parquet.NewWriter(to, parquet.NewSchema("rows", w.schema), parquet.Compression(codec), parquet.DataPageVersion(1),
		parquet.DefaultEncoding(&parquet.Plain), parquet.DictionaryMaxBytes(dictionaryBytes),
		parquet.PageBufferSize(min(max(allPages/8/len(w.columns), leastPage), mostPage)))
}

// write adds no row if it blames one.
func (w *writer) write(batch *loader.Batch) error {
	if err := inParallel(len(w.columns), func(i int) error { return w.columns[i].parse(batch, i) }); err != nil {
		return err
	}
	chunks := w.file.ColumnWriters()
	err := inParallel(len(chunks), func(i int) error {
		_, err := chunks[i].WriteRowValues(w.columns[i].values)
		return err
	})
	if w.rows, w.bytes = w.rows+batch.Len(), w.bytes+batch.Size(); err != nil || w.rows < groupRows && w.bytes < groupBytes {
		return err
	}
	w.rows, w.bytes = 0, 0
	if err := inParallel(len(chunks), func(i int) error { return chunks[i].Flush() }); err != nil {
		return err
	}
	return w.file.Flush()
}

func (c *writtenColumn) parse(batch *loader.Batch, index int) error {
	values, room := slices.Grow(c.values[:0], batch.Len())[:batch.Len()], c.room[:0]
	column, null := &batch.Columns[index], parquet.NullValue().Level(0, 0, index)
	for row := range values {
		value, ok := column.At(row)
		if !ok {
			values[row] = null
			continue
		}
		stored, reason := c.parser(value, &room)
		if reason != "" {
			return refuse(c.name, value, reason).InRow(batch, row)
		}
		values[row] = stored.Level(0, 1, index)
	}
	c.values, c.room = values, room
	return nil
}

func refuse(column string, value []byte, reason string) *loader.Error {
	return &loader.Error{
		Column: column, Message: loader.Show(string(value)) + " " + reason,
		Hint: "Give the field another type with the option types, such as timestamp(6), decimal(38,10), float or text.",
	}
}
