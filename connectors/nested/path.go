package nested

import (
	"bytes"
	"slices"
	"strconv"
)

// target is the sort of node that a step goes to.
type target uint8

const (
	toChild target = iota // an element, a member of an object or, without a name, an item of an array
	toItem
	toAttribute
	toText
)

// step is one move of a path, from a node to some of those in it.
type step struct {
	target     target
	name       string
	anyName    bool
	anyPrefix  bool
	deep       bool // at any depth
	conditions []condition
	several    bool   // JSON: it may give more than one node
	spelling   string // of the conditions
	outermost  bool   // of rows that hold each other, only the outer counts
}

// aim is what a field shows of the nodes that its path finds.
type aim uint8

const (
	showValue aim = iota
	showName
	showLocalName
	showCount
	showLength
	showNormalized
)

// path leads from a row, from something around it or from the top of the document down to nodes.
type path struct {
	absolute bool
	up       int
	ancestor *step // after going up, on to the nearest node that fits this
	steps    []step
	aim      aim
}

func (s *step) matches(t *tree, n int32) bool {
	kind := t.nodes[n].kind
	switch s.target {
	case toItem:
		return t.nodes[n].inArray
	case toText:
		return kind == Text
	}
	switch {
	case (kind == Attribute) != (s.target == toAttribute) || kind == Text:
		return false
	case s.anyName:
		return true
	case s.anyPrefix:
		return string(localName(t.name(n))) == s.name
	}
	return string(t.name(n)) == s.name && !t.nodes[n].inArray
}

func localName(name []byte) []byte { return name[bytes.IndexByte(name, ':')+1:] }

func (s *step) needs() (needs need) {
	for _, c := range s.conditions {
		needs |= c.needs
	}
	return needs
}

// isPlain reports whether a name is all that the step asks for.
func (s *step) isPlain() bool {
	return (s.target == toChild || s.target == toAttribute) && !s.anyName && !s.anyPrefix && !s.deep && s.conditions == nil
}

// covers reports whether a field's step goes where a step of the rows does, whatever conditions the latter has.
func (s *step) covers(rows *step) bool {
	if s.deep != rows.deep || s.spelling != "" && s.spelling != rows.spelling {
		return false
	}
	return s.target == rows.target && s.name == rows.name && s.anyName == rows.anyName || s.anyName && s.several && rows.target == toItem
}

// find pushes onto t.found the nodes that steps lead to, in document order. It gives
// where they start, to which the caller cuts t.found back.
func (t *tree) find(steps []step, from int32) int {
	start, mayNest := len(t.found), false
	t.found = append(t.found, from)
	for i := range steps {
		s, end := &steps[i], len(t.found)
		covered := int32(0)
		for at := start; at < end; at++ {
			n := t.found[at]
			if !s.deep {
				t.findIn(s, n)
			} else if n >= covered {
				for covered = t.end(n); n < covered; n++ {
					t.findIn(s, n)
				}
			}
		}
		t.found = append(t.found[:start], t.found[end:]...)
		if mayNest = mayNest || s.deep; mayNest {
			slices.Sort(t.found[start:])
		}
	}
	return start
}

func (t *tree) findIn(s *step, parent int32) {
	start := len(t.found)
	if s.target == toText && t.nodes[parent].kind == Element && len(t.value(parent)) > 0 {
		t.found = append(t.found, parent)
	}
	for child, end := parent+1, t.end(parent); child < end; child = t.end(child) {
		if s.matches(t, child) {
			t.found = append(t.found, child)
		}
	}
	for _, c := range s.conditions {
		size, kept := len(t.found)-start, start
		for i := range size {
			if n := t.found[start+i]; c.holds(focus{t, n, i + 1, size}) {
				t.found[kept] = n
				kept++
			}
		}
		t.found = t.found[:kept]
	}
}

// show appends what a path's aim makes of the nodes that it found.
func (t *tree) show(dst []byte, aim aim, m match) []byte {
	switch {
	case aim == showCount:
		return strconv.AppendInt(dst, int64(m.count), 10)
	case m.count == 0:
		return dst
	}
	switch n := m.node; aim {
	case showName:
		return append(dst, t.name(n)...)
	case showLocalName:
		return append(dst, localName(t.name(n))...)
	case showLength:
		if kind := t.nodes[n].kind; kind != Array && kind != Object {
			return dst
		}
		count := 0
		for child := n + 1; child < t.end(n); child = t.end(child) {
			count++
		}
		return strconv.AppendInt(dst, int64(count), 10)
	case showNormalized:
		return normalizeSpace(t.appendValue(dst, n), len(dst))
	default:
		return t.appendValue(dst, n)
	}
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }

// normalizeSpace leaves one space between the words of text[start:], and none around them.
func normalizeSpace(text []byte, start int) []byte {
	out, gap := text[:start], false
	for _, c := range text[start:] {
		if isSpace(c) {
			gap = len(out) > start
			continue
		}
		if gap {
			out = append(out, ' ')
		}
		out, gap = append(out, c), false
	}
	return out
}

// match is the first node that a path leads to, and how many there are.
type match struct{ node, count int32 }

func (t *tree) match(steps []step, from int32) (m match) {
	start := t.find(steps, from)
	if len(t.found) > start {
		m = match{t.found[start], int32(len(t.found) - start)}
	}
	t.found = t.found[:start]
	return m
}
