package expr

import (
	"maps"
	"slices"

	"github.com/ladle-etl/ladle/loader"
)

// asSwitch turns `case when x = a ... when x in (b, c) ...` into `case x when a ...`, which may become a value map.
func asSwitch(s *syntax) *syntax {
	if s.form != caseForm || len(s.args[0].args) == 0 {
		return s
	}
	subject := s.args[0].args[0]
	args := []*syntax{subject}
	for pair := range slices.Chunk(s.args[:len(s.args)-1], 2) {
		test, result := pair[0], pair[1]
		equates := test.form == compareForm && test.text == "=" || test.form == inForm && isPlainList(test.args[1:]) && len(result.args) == 0
		if !equates || subject.form != fieldForm || test.args[0].form != fieldForm || test.args[0].text != subject.text {
			return s
		}
		for _, value := range test.args[1:] {
			args = append(args, value, result)
		}
	}
	return &syntax{form: switchForm, at: s.at, args: append(args, s.args[len(s.args)-1])}
}

// isPlainList reports whether the items of a list are compared each alone as they are together.
func isPlainList(items []*syntax) bool {
	return !slices.ContainsFunc(items, func(item *syntax) bool {
		_, err := loader.ParseMoment(item.text)
		return item.form != constantForm || item.typ != items[0].typ || err == nil
	})
}

// valueMap binds `case x when` with one look-up for a row. It gives nil unless every
// `when` is a constant, and all are compared with x in one type.
func (b *binder) valueMap(s *syntax, args []*node) (*node, error) {
	subject, otherwise := args[0], len(args)/2-1
	var common loader.Type
	var results []*node
	branches, ifNull, flag := map[string]int{}, otherwise, false
	for pair := range slices.Chunk(args[1:len(args)-1], 2) {
		when, branch := pair[0], len(results)
		if results = append(results, pair[1]); when.isNull() {
			continue
		}
		typ, err := b.comparedAs(when.at, []*node{subject, when}, false)
		flag, typ.Flag = flag || typ.Flag, false
		if err != nil || !when.constant || subject.constant || len(branches) > 0 && typ != common {
			return nil, err
		}
		if common = typ; meansEmptyField(subject, when) {
			ifNull = min(ifNull, branch)
		}
		if when, err = b.convert(when, common); err != nil || when.isNull() {
			return nil, err
		}
		if key := string(keyOf(common.Kind)(when.value)); !hasKey(branches, key) {
			branches[key] = branch
		}
	}
	if common.Flag = flag; len(branches) == 0 {
		return nil, nil
	}
	subject, err := b.convert(subject, common)
	if err != nil {
		return nil, err
	}
	key := keyOf(common.Kind)
	return b.choose(s.at, append(results, args[len(args)-1]), func(f *frame, results []*node) (loader.Vector, error) {
		values, err := subject.eval(f)
		if err != nil {
			return values, err
		}
		return pick(f, results, func(row int) int {
			value, ok := valueAt(&values, row)
			if !ok {
				return ifNull
			}
			if branch, found := branches[string(key(value))]; found {
				return branch
			}
			return otherwise
		})
	})
}

func hasKey(branches map[string]int, key string) bool {
	_, found := branches[key]
	return found
}

// pick gives each row the result of its branch.
func pick(f *frame, results []*node, branchOf func(row int) int) (loader.Vector, error) {
	out, written, varying := newAssembly(f.size), make([]loader.Span, len(results)), map[int][]int{}
	for row := range f.size {
		switch branch := branchOf(row); {
		case !results[branch].constant:
			varying[branch] = append(varying[branch], row)
		case results[branch].value != nil:
			if written[branch].End == 0 {
				start := len(out.Data)
				out.Data = append(out.Data, results[branch].value...)
				written[branch] = loader.Span{Start: uint32(start), End: uint32(len(out.Data))}
			}
			out.Spans[row] = written[branch]
		}
	}
	for _, branch := range slices.Sorted(maps.Keys(varying)) {
		if _, err := out.fill(f, varying[branch], results[branch]); err != nil {
			return loader.Vector{}, err
		}
	}
	return out.Vector, nil
}
