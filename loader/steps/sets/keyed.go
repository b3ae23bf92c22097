package sets

import (
	"context"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steps/sets/spill"
)

// keyed is rows with their keys, and with the ordinals that put them back in the order of the input.
type keyed struct {
	*loader.Batch
	keys     loader.Vector
	ordinals []spill.Ordinal
}

type keyedSink func(context.Context, keyed) error

// counter numbers the rows of an input.
type counter struct {
	next     spill.Ordinal
	ordinals []spill.Ordinal
}

// number gives the rows ordinals, which last until the next call.
func (c *counter) number(rows keyed) keyed {
	c.ordinals = c.ordinals[:0]
	for range rows.Len() {
		c.ordinals, c.next = append(c.ordinals, c.next), c.next+1
	}
	rows.ordinals = c.ordinals
	return rows
}

func (k keyed) slice(from, to int) keyed {
	return keyed{k.Slice(from, to), loader.Vector{Data: k.keys.Data, Spans: k.keys.Spans[from:to]}, k.ordinals[from:to]}
}

// record gives a row as a record for readKeyed, reusing the memory of scratch.
func (k keyed) record(store *spill.Store, row int, scratch *[]byte) (key, value []byte) {
	key, _ = k.keys.At(row)
	*scratch = store.AppendRow(k.ordinals[row].AppendTo((*scratch)[:0]), k.Batch, row)
	return key, *scratch
}

// readKeyed passes on rows of so many columns, whose keys and ordinals last only for the call.
func readKeyed(ctx context.Context, store *spill.Store, records spill.Cursor, width int, to keyedSink) error {
	builder, rows := store.NewBuilder(width), keyed{}
	for {
		key, value, ok := records.Next()
		if ok {
			rows.keys.Append(key)
			rows.ordinals = append(rows.ordinals, spill.OrdinalOf(value))
			builder.Row(value[spill.OrdinalSize:])
		}
		if builder.IsFull() || len(rows.keys.Data) >= loader.BatchBytes || !ok && builder.Len() > 0 {
			rows.Batch = builder.Take()
			if err := to(ctx, rows); err != nil {
				return err
			}
			rows.keys.Data, rows.keys.Spans, rows.ordinals = rows.keys.Data[:0], rows.keys.Spans[:0], rows.ordinals[:0]
		}
		if !ok {
			return ctx.Err()
		}
	}
}

// lastKey tells where a run of equal keys starts.
type lastKey struct {
	key  []byte
	seen bool
}

func (l *lastKey) differs(keys *loader.Vector, row int) bool {
	key, _ := keys.At(row)
	if l.seen && string(key) == string(l.key) {
		return false
	}
	l.key, l.seen = append(l.key[:0], key...), true
	return true
}
