package expr

import (
	"errors"

	"github.com/ladle-etl/ladle/loader"
)

func (b *binder) try(s *syntax, args []*node) (*node, error) {
	subject := args[0]
	if subject.constant || subject.field != nil {
		return subject, nil
	}
	return &node{at: s.at, typ: subject.typ, values: func(f *frame) (loader.Vector, error) {
		values, failed, err := b.attempt(f, subject)
		if !failed {
			return values, err
		}
		out := loader.NewVector(f.size, 0)
		err = b.attemptHalves(f, subject, &out)
		return out, err
	}}, nil
}

// attempt reports as failed, and not as an error, what a row's own values brought about.
func (b *binder) attempt(f *frame, n *node) (values loader.Vector, failed bool, err error) {
	*b.grave = false
	values, err = n.eval(f)
	if _, blamed := errors.AsType[*loader.RowError](err); blamed && !*b.grave {
		return values, true, nil
	}
	return values, false, err
}

// attemptHalves adds the values of a frame in which some row fails, and NULL for each that does.
func (b *binder) attemptHalves(f *frame, n *node, out *loader.Vector) error {
	if f.size == 1 {
		out.AppendNull()
		return nil
	}
	for _, half := range [...]*frame{f.stretch(0, f.size/2), f.stretch(f.size/2, f.size)} {
		values, failed, err := b.attempt(half, n)
		if failed {
			err = b.attemptHalves(half, n, out)
		}
		if err != nil {
			return err
		}
		for row := 0; row < half.size && !failed; row++ {
			if value, ok := valueAt(&values, row); ok {
				out.Append(value)
			} else {
				out.AppendNull()
			}
		}
	}
	return nil
}

// stretch narrows the frame to the rows from one to before another.
func (f *frame) stretch(from, to int) *frame {
	narrow := *f
	if narrow.rows == nil {
		narrow.rows = make([]int, to)
		for row := range narrow.rows {
			narrow.rows[row] = row
		}
	}
	narrow.rows, narrow.size = narrow.rows[from:to], to-from
	return &narrow
}
