package expr

import (
	"slices"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
)

// choose makes a node that takes each row's value from one of several results. If none
// has a type, it stays untyped, and each field is read in its own spelling when asked.
func (b *binder) choose(at int, results []*node, values func(*frame, []*node) (loader.Vector, error)) (*node, error) {
	common, err := b.commonType(at, results)
	if err != nil {
		return nil, err
	}
	if common.Kind == loader.Decimal && !slices.ContainsFunc(results, func(n *node) bool { return n.typ.Kind == loader.Untyped || n.kettleType() != "Integer" }) {
		common = integerType // as a database's numeric(9) and 0 are
	}
	typed := func(to loader.Type, change func(*node, loader.Type) (*node, error)) (*node, error) {
		converted := make([]*node, len(results))
		for i, result := range results {
			var err error
			if converted[i], err = change(result, to); err != nil {
				return nil, err
			}
		}
		return &node{at: at, typ: to, values: func(f *frame) (loader.Vector, error) { return values(f, converted) }}, nil
	}
	switch {
	case common.Kind != loader.Untyped:
		return typed(common, b.convert)
	case !slices.ContainsFunc(results, func(n *node) bool { return !n.constant }):
		return typed(textType, b.convert)
	}
	n, err := typed(common, b.convert)
	if err == nil {
		n.retype = func(to loader.Type) (*node, error) { return typed(to, b.force) }
		n.passedOn = asOneField(results)
	}
	return n, err
}

// asOneField describes untyped results as one column, so that later steps read them as their
// file wrote them. It gives nil if they are not all written in one way.
func asOneField(results []*node) *loader.Field {
	var whole *loader.Field
	var constants []string
	for _, result := range results {
		switch field := result.written(); {
		case result.isNull():
		case result.constant:
			constants = append(constants, string(result.value))
		case field == nil:
			return nil
		case whole == nil:
			whole = new(*field)
		default:
			united, err := loader.UniteFields(*whole, *field, "", "")
			if err != nil {
				return nil
			}
			*whole = united
		}
	}
	for _, constant := range constants {
		// A constant need not follow a mask or a declared type, and only text can be empty.
		if constant == "" || convert.Claimed(whole) != loader.Untyped {
			return nil
		}
	}
	if whole != nil {
		whole.AddValues(constants...)
	}
	return whole
}

// assembly gathers a column from branches that each answer for some of its rows.
type assembly struct {
	loader.Vector
	open []int // the rows without an answer
}

func newAssembly(size int) *assembly {
	a := &assembly{Vector: loader.Vector{Spans: make([]loader.Span, size)}, open: make([]int, size)}
	for row := range size {
		a.Spans[row], a.open[row] = loader.NullSpan, row
	}
	return a
}

// fill evaluates n for rows, and gives those for which it was NULL, in the memory of rows.
func (a *assembly) fill(f *frame, rows []int, n *node) (nulls []int, err error) {
	if len(rows) == 0 {
		return nil, nil
	}
	values, err := n.eval(f.only(rows))
	if err != nil {
		return nil, err
	}
	a.Data, nulls = slices.Grow(a.Data, values.Size()), rows[:0]
	var span loader.Span
	for i, row := range rows {
		value, ok := valueAt(&values, i)
		if !ok {
			nulls = append(nulls, row)
			continue
		}
		if i < values.Len() {
			span = loader.Span{Start: uint32(len(a.Data)), End: uint32(len(a.Data) + len(value))}
			a.Data = append(a.Data, value...)
		}
		a.Spans[row] = span
	}
	return nulls, nil
}

// take removes the open rows whose test is true, and gives them.
func (a *assembly) take(truths []truth) []int {
	taken, left := make([]int, 0, len(a.open)), a.open[:0]
	for i, row := range a.open {
		if truths[i] == yes {
			taken = append(taken, row)
		} else {
			left = append(left, row)
		}
	}
	a.open = left
	return taken
}

func (b *binder) coalesce(s *syntax, args []*node) (*node, error) {
	return b.choose(s.at, args, func(f *frame, results []*node) (_ loader.Vector, err error) {
		out := newAssembly(f.size)
		for _, result := range results {
			if out.open, err = out.fill(f, out.open, result); err != nil {
				break
			}
		}
		return out.Vector, err
	})
}

// held evaluates a subject once for a frame, so that several tests can read it.
type held struct {
	subject *node
	byRow   loader.Batch
	spans   []loader.Span // used again, since whatever reads the subject copies its values
}

func (h *held) load(f *frame) error {
	values, err := h.subject.eval(f)
	if err != nil {
		return err
	}
	if len(h.spans) < f.batch.Len() {
		h.spans = make([]loader.Span, f.batch.Len())
	}
	spread := loader.Vector{Data: values.Data, Spans: h.spans[:f.batch.Len()]}
	for row := range f.size {
		spread.Spans[f.batchRow(row)] = values.Spans[min(row, values.Len()-1)]
	}
	h.byRow.Columns = []loader.Vector{spread}
	return nil
}

// node stands for the subject in frames no wider than the one loaded.
func (h *held) node() *node {
	n := *h.subject
	if !n.constant {
		n.truths, n.numbers, n.retype = nil, nil, nil
		n.values = func(f *frame) (loader.Vector, error) {
			view := *f
			view.batch = &h.byRow
			return view.column(0), nil
		}
	}
	return &n
}

func (b *binder) cases(s *syntax, args []*node) (*node, error) {
	var subject *held
	if s.form == switchForm {
		if n, err := b.valueMap(s, args); n != nil || err != nil {
			return n, err
		}
		subject, args = &held{subject: args[0]}, args[1:]
	}
	var tests, results []*node
	for ; len(args) > 1; args = args[2:] {
		test, err := args[0], error(nil)
		if subject != nil {
			test, err = b.compare(&syntax{at: test.at, text: "="}, []*node{subject.node(), test})
		}
		if err != nil {
			return nil, err
		}
		tests, results = append(tests, test), append(results, args[1])
	}
	if err := b.convertAll(tests, booleanType); err != nil {
		return nil, err
	}
	return b.choose(s.at, append(results, args[0]), func(f *frame, results []*node) (loader.Vector, error) {
		if subject != nil {
			if err := subject.load(f); err != nil {
				return loader.Vector{}, err
			}
		}
		return firstTrue(f, tests, results)
	})
}

// firstTrue gives each row the result of its first true test, or else the last result.
func firstTrue(f *frame, tests, results []*node) (loader.Vector, error) {
	out, truths := newAssembly(f.size), make([]truth, f.size)
	for i := 0; i < len(tests) && len(out.open) > 0; i++ {
		err := tests[i].test(f.only(out.open), truths[:len(out.open)])
		if err == nil {
			_, err = out.fill(f, out.take(truths), results[i])
		}
		if err != nil {
			return loader.Vector{}, err
		}
	}
	_, err := out.fill(f, out.open, results[len(tests)])
	return out.Vector, err
}

func (b *binder) nullIf(s *syntax, args []*node) (*node, error) {
	subject := &held{subject: args[0]}
	equal, err := b.compare(&syntax{at: s.at, text: "="}, []*node{subject.node(), args[1]})
	if err != nil {
		return nil, err
	}
	results := []*node{newConstant(s.at, loader.Type{}, nil), subject.node()}
	return b.choose(s.at, results, func(f *frame, results []*node) (loader.Vector, error) {
		if err := subject.load(f); err != nil {
			return loader.Vector{}, err
		}
		return firstTrue(f, []*node{equal}, results)
	})
}

// extreme is greatest and least, which pass over NULL.
func (b *binder) extreme(s *syntax, args []*node) (*node, error) {
	kind, err := b.comparable(s.at, args, true)
	if err != nil {
		return nil, err
	}
	order, better := orderOf(kind), 1
	if s.text == "least" {
		better = -1
	}
	return b.eachRow(s, args, withScale(loader.Type{Kind: kind}, args), false, func(dst []byte, args [][]byte) ([]byte, error) {
		var best []byte
		for _, arg := range args {
			if arg != nil && (best == nil || order(arg, best) == better) {
				best = arg
			}
		}
		if best == nil {
			return nil, nil
		}
		return append(dst, best...), nil
	}), nil
}
