package expr

import (
	"cmp"
	"context"

	"github.com/ladle-etl/ladle/loader"
)

// truth is ordered so that `and` is the least of its sides and `or` the greatest.
type truth uint8

const (
	no truth = iota
	unknown
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// node is a bound piece of an expression. It computes in the one form that suits it,
// and eval, test and count give the others.
type node struct {
	at  int
	typ loader.Type

	values  func(*frame) (loader.Vector, error)
	truths  func(*frame, []truth) error
	numbers func(*frame, []number) error

	constant bool
	value    []byte // of a constant; nil is NULL
	param    bool
	volatile bool // it differs from row to row, whatever its arguments

	field *loader.Field // set where the node is a field and no more
	// passedOn describes the untyped fields and constants, if the node only passes their values on.
	passedOn *loader.Field
	// commaLikely passes a file's doubt about 1.234 on to text made from its fields.
	commaLikely bool
	// retype builds an untyped node again, with the type that is asked of it.
	retype func(loader.Type) (*node, error)
}

func newConstant(at int, typ loader.Type, value []byte) *node {
	vector := loader.Vector{Data: value, Spans: []loader.Span{{End: uint32(len(value))}}}
	if value == nil {
		vector.Spans[0] = loader.NullSpan
	}
	return &node{at: at, typ: typ, constant: true, value: value, values: func(*frame) (loader.Vector, error) { return vector, nil }}
}

// written gives the field that says how the node's values are written, or nil.
func (n *node) written() *loader.Field { return cmp.Or(n.field, n.passedOn) }

func (n *node) isNull() bool { return n.constant && n.value == nil }

// eval gives a value for each row of the frame, or one that stands for them all.
func (n *node) eval(f *frame) (loader.Vector, error) {
	switch {
	case n.values != nil:
		return n.values(f)
	case n.numbers != nil:
		numbers := f.spare.take(f.size)
		defer f.spare.give(numbers)
		if err := n.numbers(f, numbers); err != nil {
			return loader.Vector{}, err
		}
		return writeNumbers(numbers), nil
	}
	truths := make([]truth, f.size)
	if err := n.truths(f, truths); err != nil {
		return loader.Vector{}, err
	}
	spans := [...]loader.Span{no: {Start: 0, End: 1}, unknown: loader.NullSpan, yes: {Start: 1, End: 2}}
	out := loader.Vector{Data: []byte("01"), Spans: make([]loader.Span, f.size)}
	for row, t := range truths {
		out.Spans[row] = spans[t]
	}
	return out, nil
}

// test fills out from a boolean node.
func (n *node) test(f *frame, out []truth) error {
	if n.truths != nil {
		return n.truths(f, out)
	}
	return n.testEach(f, out, func(value []byte) truth { return truthOf(value[0] == '1') })
}

// testEach fills out with what holds says of each value that is not NULL.
func (n *node) testEach(f *frame, out []truth, holds func([]byte) truth) error {
	values, err := n.eval(f)
	if err != nil {
		return err
	}
	for row := range out {
		out[row] = unknown
		if value, ok := valueAt(&values, row); ok {
			out[row] = holds(value)
		}
	}
	return nil
}

// count fills out from an integer or decimal node.
func (n *node) count(f *frame, out []number) error {
	if n.numbers != nil {
		return n.numbers(f, out)
	}
	values, err := n.eval(f)
	if err == nil {
		readNumbers(&values, out)
	}
	return err
}

// valueAt reads a vector that eval gave.
func valueAt(v *loader.Vector, row int) ([]byte, bool) {
	if len(v.Spans) == 1 {
		row = 0
	}
	return v.At(row)
}

func evalAll(f *frame, nodes []*node) ([]loader.Vector, error) {
	vectors := make([]loader.Vector, len(nodes))
	for i, n := range nodes {
		var err error
		if vectors[i], err = n.eval(f); err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

// frame is the rows of a batch that a node is asked about. A branch sees only the
// rows that reach it, so the others cannot make it fail.
type frame struct {
	ctx   context.Context
	batch *loader.Batch
	rows  []int // nil for all
	size  int
	spare *spare
}

func newFrame(ctx context.Context, batch *loader.Batch, spare *spare) *frame {
	return &frame{ctx: ctx, batch: batch, size: batch.Len(), spare: spare}
}

func (f *frame) batchRow(row int) int {
	if f.rows == nil {
		return row
	}
	return f.rows[row]
}

// only narrows the frame to some of its rows, given in order.
func (f *frame) only(rows []int) *frame {
	if len(rows) == f.size {
		return f
	}
	narrow := *f
	narrow.rows, narrow.size = make([]int, len(rows)), len(rows)
	for i, row := range rows {
		narrow.rows[i] = f.batchRow(row)
	}
	return &narrow
}

func (f *frame) column(index int) loader.Vector {
	whole := f.batch.Columns[index]
	if f.rows == nil {
		return whole
	}
	part := loader.Vector{Data: whole.Data, Spans: make([]loader.Span, f.size)}
	for i, row := range f.rows {
		part.Spans[i] = whole.Spans[row]
	}
	return part
}

// fail gives err the place of a row.
func (f *frame) fail(row int, err *loader.Error) error {
	row = f.batchRow(row)
	cause := *err
	err.Place, err.Invalid, err.Cause = f.batch.Place(row), false, &loader.RowError{Row: row, Err: &cause}
	return err
}

// spare keeps buffers of numbers from one use to the next.
type spare [][]number

func (s *spare) take(size int) []number {
	if last := len(*s) - 1; last >= 0 {
		buffer := (*s)[last]
		if *s = (*s)[:last]; cap(buffer) >= size {
			return buffer[:size]
		}
	}
	return make([]number, size)
}

func (s *spare) give(buffer []number) { *s = append(*s, buffer) }
