package nested

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	maxSteps      = 60 // the picker keeps a bit for each
	maxPathLength = 4096
)

// Syntax is a language of paths.
type Syntax uint8

// The languages.
const (
	XPath Syntax = iota
	JSONPath
)

// scanner reads a path. Its first fault ends the text, so that callers need not check each call.
type scanner struct {
	syntax Syntax
	rest   string
	fault  error
}

func (syntax Syntax) parse(text string) (*path, error) {
	if len(text) > maxPathLength {
		return nil, fmt.Errorf("it is longer than the limit of %d characters", maxPathLength)
	}
	s := &scanner{syntax: syntax, rest: text}
	p := s.path()
	if s.skipSpaces(); s.rest != "" {
		s.unexpected()
	}
	return p, s.fault
}

func (s *scanner) path() *path {
	s.skipSpaces()
	if s.syntax == JSONPath {
		return s.jsonPath()
	}
	return s.xPath()
}

func (s *scanner) failf(format string, args ...any) {
	if s.fault == nil {
		s.fault, s.rest = fmt.Errorf(format, args...), ""
	}
}

func (s *scanner) unexpected() {
	if s.rest == "" {
		s.failf("it ends too soon")
	}
	s.failf("it is not understood from %s on", Excerpt([]byte(s.rest)))
}

func (s *scanner) skipSpaces() { s.rest = strings.TrimLeft(s.rest, " \t\r\n") }

// take passes over a token if it comes next, after any spaces.
func (s *scanner) take(token string) bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(s.rest, " \t\r\n"), token)
	if found {
		s.rest = rest
	}
	return found
}

func (s *scanner) expect(token string) {
	if !s.take(token) {
		s.unexpected()
	}
}

// takeWord is take for a token that must not be the start of a longer name.
func (s *scanner) takeWord(word string) bool {
	before := s.rest
	if s.skipSpaces(); s.run(isXMLNameRune) == word {
		return true
	}
	s.rest = before
	return false
}

// run takes the characters that pass a test.
func (s *scanner) run(test func(rune) bool) string {
	rest := strings.TrimLeftFunc(s.rest, test)
	taken := s.rest[:len(s.rest)-len(rest)]
	s.rest = rest
	return taken
}

// quoted reads text in either sort of quotes. Only JSONPath has escapes.
func (s *scanner) quoted() (text string, ok bool) {
	if s.skipSpaces(); s.rest == "" || s.rest[0] != '\'' && s.rest[0] != '"' {
		return "", false
	}
	var read []byte
	for at := 1; at < len(s.rest); at++ {
		switch c := s.rest[at]; {
		case c == s.rest[0]:
			s.rest = s.rest[at+1:]
			return string(read), true
		case c == '\\' && s.syntax == JSONPath && at+1 < len(s.rest):
			at++
		}
		read = append(read, s.rest[at])
	}
	s.failf("a quote is never closed")
	return "", true
}

func (s *scanner) number() (digits string, ok bool) {
	s.skipSpaces()
	before := s.rest
	digits = s.run(func(c rune) bool { return c >= '0' && c <= '9' || c == '.' || c == '-' })
	if _, err := strconv.ParseFloat(digits, 64); err != nil {
		s.rest = before
		return "", false
	}
	return digits, true
}

func (s *scanner) integer() (n int, ok bool) {
	digits, ok := s.number()
	n, err := strconv.Atoi(digits)
	if ok && err != nil {
		s.failf("%s is not a position", digits)
	}
	return n, ok
}

// condition reads tests joined by or and and, which both languages spell in either way.
func (s *scanner) condition() condition {
	left := s.conjunction()
	if !s.take("||") && !s.takeWord("or") {
		return left
	}
	right := s.condition()
	return condition{needs: left.needs | right.needs, holds: func(f focus) bool { return left.holds(f) || right.holds(f) }}
}

func (s *scanner) conjunction() condition {
	left := s.test()
	if !s.take("&&") && !s.takeWord("and") {
		return left
	}
	right := s.conjunction()
	return condition{needs: left.needs | right.needs, holds: func(f focus) bool { return left.holds(f) && right.holds(f) }}
}

var textTests = []struct {
	call string
	test func(x, y []byte) bool
}{{"contains(", bytes.Contains}, {"starts-with(", bytes.HasPrefix}, {"ends-with(", bytes.HasSuffix}}

func (s *scanner) test() condition {
	switch {
	case s.take("!"):
		return negated(s.test())
	case s.take("not("):
		defer s.expect(")")
		return negated(s.condition())
	case s.take("("):
		defer s.expect(")")
		return s.condition()
	}
	for _, known := range textTests {
		if s.take(known.call) {
			defer s.expect(")")
			text := s.operand()
			s.expect(",")
			return related(text, s.operand(), known.test)
		}
	}
	left := s.operand()
	if s.take("=~") {
		pattern := s.pattern()
		return related(left, &operand{}, func(x, _ []byte) bool { return pattern.Match(x) })
	}
	for _, operator := range [...]string{"==", "=", "!=", "<=", "<", ">=", ">"} {
		if s.take(operator) {
			return s.comparison(left, strings.Replace(operator, "==", "=", 1))
		}
	}
	if left.path == nil && left.isNumber() {
		return compared(&operand{count: position}, left, "=")
	}
	return exists(left)
}

func position(f focus) int { return f.nth }

func (s *scanner) comparison(left *operand, operator string) condition {
	switch right := s.operand(); {
	case right.kind == Null && operator == "=":
		return negated(exists(left))
	case right.kind == Null:
		return exists(left)
	case s.syntax == JSONPath && operator == "!=": // unlike in XPath, what is missing is unequal
		return negated(compared(left, right, "="))
	default:
		return compared(left, right, operator)
	}
}

// pattern reads a regular expression between slashes, which must match a whole value.
func (s *scanner) pattern() *regexp.Regexp {
	s.expect("/")
	end := 0
	for ; end < len(s.rest) && s.rest[end] != '/'; end++ {
		if s.rest[end] == '\\' {
			end++
		}
	}
	end = min(end, len(s.rest))
	text := "^(?:" + s.rest[:end] + ")$"
	s.rest = s.rest[end:]
	if s.expect("/"); s.take("i") {
		text = "(?i)" + text
	}
	pattern, err := regexp.Compile(text)
	if err != nil {
		s.failf("%w", err)
	}
	return pattern
}

func (s *scanner) operand() *operand {
	if text, ok := s.quoted(); ok {
		return &operand{constant: []byte(text), kind: String}
	}
	if digits, ok := s.number(); ok {
		return &operand{constant: []byte(digits), kind: Number}
	}
	switch {
	case s.take("position()"):
		return &operand{count: position}
	case s.take("last()"):
		back := 0
		if s.take("-") {
			back, _ = s.integer()
		}
		return &operand{needs: needsSiblings, count: func(f focus) int { return f.size - back }}
	case s.syntax == XPath:
	case s.takeWord("true"):
		return &operand{constant: []byte("true"), kind: Boolean}
	case s.takeWord("false"):
		return &operand{constant: []byte("false"), kind: Boolean}
	case s.takeWord("null"):
		return &operand{kind: Null}
	case !strings.HasPrefix(s.rest, "@") && !strings.HasPrefix(s.rest, "$"):
		s.unexpected()
	}
	p := s.path()
	if p.absolute || p.up > 0 || p.ancestor != nil {
		s.failf("a condition can look only inside what it is asked of; make the other value a field, and filter the rows")
	}
	named := len(p.steps) == 0 && (p.aim == showName || p.aim == showLocalName)
	if named || len(p.steps) == 1 && p.steps[0].target == toAttribute && !p.steps[0].deep {
		return &operand{path: p}
	}
	return &operand{path: p, needs: needsContent}
}
