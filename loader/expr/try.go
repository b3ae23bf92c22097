package expr

import (
	"errors"
	"slices"

	"github.com/ladle-etl/ladle/loader"
)

// tryRows is how many rows are tried together once one has failed, so that each failure wastes little.
const tryRows = 32

func (b *binder) try(s *syntax, args []*node) (*node, error) {
	subject := args[0]
	if subject.constant || subject.field != nil {
		return subject, nil
	}
	return &node{at: s.at, typ: subject.typ, values: func(f *frame) (loader.Vector, error) {
		values, failed, err := b.attempt(f, subject)
		if failed == nil {
			return values, err
		}
		rows := make([]int, f.size)
		for row := range rows {
			rows[row] = f.batchRow(row)
		}
		out := loader.NewVector(f.size, 0)
		for some := range slices.Chunk(rows, tryRows) {
			if err := b.appendTried(&out, *f, some, subject); err != nil {
				return out, err
			}
		}
		return out, nil
	}}, nil
}

// attempt gives as failed, and not as an error, what a row's own values brought about.
func (b *binder) attempt(f *frame, n *node) (values loader.Vector, failed *loader.RowError, err error) {
	*b.grave = false
	values, err = n.eval(f)
	if failed, blamed := errors.AsType[*loader.RowError](err); blamed && !*b.grave {
		return values, failed, nil
	}
	return values, nil, err
}

// appendTried adds the values for some rows of the batch, and NULL for each that fails.
func (b *binder) appendTried(out *loader.Vector, f frame, rows []int, n *node) error {
	if f.rows, f.size = rows, len(rows); f.size == 0 {
		return nil
	}
	values, failed, err := b.attempt(&f, n)
	if failed != nil {
		at := slices.Index(rows, failed.Row)
		if err = b.appendTried(out, f, rows[:at], n); err != nil {
			return err
		}
		out.AppendNull()
		return b.appendTried(out, f, rows[at+1:], n)
	}
	for row := 0; row < f.size && err == nil; row++ {
		if value, ok := valueAt(&values, row); ok {
			out.Append(value)
		} else {
			out.AppendNull()
		}
	}
	return err
}

// raise is the function error. It has no type, so it suits any branch of a case.
func (b *binder) raise(s *syntax, args []*node) (*node, error) {
	message, err := b.convert(args[0], textType)
	fail := func(f *frame) (loader.Vector, error) {
		texts, err := message.eval(f)
		if err != nil {
			return texts, err
		}
		text, _ := texts.At(0)
		return loader.Vector{}, f.fail(0, loader.Errorf("%s", text))
	}
	typed := func(to loader.Type) (*node, error) { return &node{at: s.at, typ: to, values: fail}, nil }
	return &node{at: s.at, values: fail, retype: typed}, err
}
