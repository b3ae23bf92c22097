package nested

import (
	"bytes"
	"cmp"
	"math/big"
	"strconv"
)

// need is what must have been read before a condition can be judged.
type need uint8

const (
	needsContent  need = 1 << iota // all that is in the node
	needsSiblings                  // all that is in its parent
)

// focus is the node that a condition is asked about, the nth of size that came so far.
type focus struct {
	tree      *tree
	node      int32
	nth, size int
}

// condition is what stands in the brackets of a step.
type condition struct {
	holds func(focus) bool
	needs need
}

// operand is one side of a comparison: a path, a count or a constant.
type operand struct {
	path     *path
	count    func(focus) int
	constant []byte
	kind     Kind // of a constant
	needs    need
	scratch  []byte
}

func (o *operand) isNumber() bool {
	return o.count != nil || o.kind == Number || o.path != nil && (o.path.aim == showCount || o.path.aim == showLength)
}

// some reports whether any of the operand's values passes a test.
func (o *operand) some(f focus, test func(value []byte) bool) bool {
	switch {
	case o.count != nil:
		o.scratch = strconv.AppendInt(o.scratch[:0], int64(o.count(f)), 10)
		return test(o.scratch)
	case o.path == nil:
		return test(o.constant)
	}
	t := f.tree
	if o.path.aim != showValue {
		o.scratch = t.show(o.scratch[:0], o.path.aim, t.match(o.path.steps, f.node))
		return test(o.scratch)
	}
	start := t.find(o.path.steps, f.node)
	end, passed := len(t.found), false
	for at := start; at < end && !passed; at++ {
		if n := t.found[at]; t.nodes[n].kind != Null {
			if o.scratch = t.appendValue(o.scratch[:0], n); t.nodes[n].kind <= Text {
				o.scratch = append(o.scratch[:0], bytes.TrimSpace(o.scratch)...)
			}
			passed = test(o.scratch)
		}
	}
	t.found = t.found[:start]
	return passed
}

// exists is the condition that an operand makes on its own.
func exists(o *operand) condition {
	numeric := o.isNumber()
	return condition{needs: o.needs, holds: func(f focus) bool {
		return o.some(f, func(value []byte) bool { return !numeric || len(value) > 0 && string(value) != "0" })
	}}
}

func negated(c condition) condition {
	return condition{needs: c.needs, holds: func(f focus) bool { return !c.holds(f) }}
}

// related holds where any value of a and any value of b pass a test.
func related(a, b *operand, test func(x, y []byte) bool) condition {
	return condition{needs: a.needs | b.needs, holds: func(f focus) bool {
		return a.some(f, func(x []byte) bool { return b.some(f, func(y []byte) bool { return test(x, y) }) })
	}}
}

// compared orders numbers by value, and other values, such as ISO dates, as text.
func compared(a, b *operand, operator string) condition {
	wanted := map[string][3]bool{
		"=": {1: true}, "!=": {0: true, 2: true}, "<": {0: true}, "<=": {true, true}, ">": {2: true}, ">=": {1: true, 2: true},
	}[operator]
	numeric, ordering := a.isNumber() || b.isNumber(), wanted[0] != wanted[2]
	return related(a, b, func(x, y []byte) bool {
		if numeric || ordering {
			if order, ok := compareNumbers(x, y); ok {
				return wanted[order+1]
			}
		}
		if numeric {
			return operator == "!="
		}
		return wanted[bytes.Compare(x, y)+1]
	})
}

func compareNumbers(x, y []byte) (order int, ok bool) {
	const floatDigits, longest = 15, 200
	a, errA := strconv.ParseFloat(string(x), 64)
	b, errB := strconv.ParseFloat(string(y), 64)
	if errA != nil || errB != nil {
		return 0, false
	}
	if size := max(len(x), len(y)); a == b && a != 0 && size > floatDigits && size < longest {
		// Long keys differ in digits that a float has lost.
		exactA, okA := new(big.Rat).SetString(string(x))
		exactB, okB := new(big.Rat).SetString(string(y))
		if okA && okB {
			return exactA.Cmp(exactB), true
		}
	}
	return cmp.Compare(a, b), true
}
