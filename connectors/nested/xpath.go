package nested

import (
	"strings"
	"unicode/utf8"
)

var xPathFunctions = []struct {
	call string
	aim  aim
}{{"name(", showName}, {"local-name(", showLocalName}, {"count(", showCount}, {"string(", showValue}, {"normalize-space(", showNormalized}}

func isXMLNameRune(c rune) bool {
	return c >= utf8.RuneSelf || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || strings.ContainsRune("_-.:", c)
}

func (s *scanner) xPath() *path {
	for _, function := range xPathFunctions {
		if !s.take(function.call) {
			continue
		}
		p := &path{}
		if !s.take(")") {
			p = s.location()
			s.expect(")")
		}
		p.aim = function.aim
		return p
	}
	return s.location()
}

func (s *scanner) location() *path {
	p := &path{}
	deep := s.take("//")
	if p.absolute = deep || s.take("/"); p.absolute && !deep && s.rest == "" {
		return p
	}
	for {
		s.move(p, deep)
		if deep = s.take("//"); !deep && (!s.take("/") || s.rest == "") {
			return p
		}
	}
}

// move reads what stands between two slashes.
func (s *scanner) move(p *path, deep bool) {
	leading := len(p.steps) == 0 && !p.absolute && !deep && p.ancestor == nil
	switch {
	case leading && s.take(".."):
		p.up++
	case leading && s.take("parent::"):
		s.nodeTest()
		p.up++
	case leading && s.take("ancestor::"):
		test := s.nodeTest()
		s.take("[1]")
		p.up, p.ancestor = p.up+1, &test
	case s.take(".."):
		s.failf("it can go up only at its start; write a[b] for a/b/..")
	case !deep && s.take("."):
	default:
		deep = s.take("descendant::") || deep
		s.take("child::")
		next := s.nodeTest()
		next.deep = deep
		before := s.rest
		for s.take("[") {
			next.conditions = append(next.conditions, s.condition())
			s.expect("]")
		}
		next.spelling = strings.TrimSuffix(before, s.rest)
		p.steps = append(p.steps, next)
	}
}

func (s *scanner) nodeTest() (test step) {
	if s.take("text()") {
		return step{target: toText}
	}
	if s.take("@") || s.take("attribute::") {
		test.target = toAttribute
	}
	if test.anyPrefix = s.take("*:"); !test.anyPrefix && (s.take("*") || s.take("node()")) {
		test.anyName = true
		return test
	}
	s.skipSpaces()
	test.name = s.run(isXMLNameRune)
	switch axis, _, isAxis := strings.Cut(test.name, "::"); {
	case test.name == "":
		s.unexpected()
	case isAxis:
		s.failf("it cannot follow the axis %s there; write ../NAME for a value beside the row", axis)
	case s.take("("):
		s.failf("it cannot call %s(); pick the values as fields, and work on them in a compute step", test.name)
	}
	return test
}
