package expr

import (
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

const maxNesting = 200

// form is what a piece of syntax is. The comments say what its text and args hold.
type form uint8

const (
	fieldForm    form = iota // the name
	paramForm                // the name
	constantForm             // the value, canonical for typ
	nullForm
	intervalForm // the unit; the count
	castForm     // the value
	callForm     // the function; its arguments
	logicForm    // and, or; two or more sides
	notForm
	compareForm    // the operator, or distinct; two sides
	isForm         // null, true or false; the subject
	inForm         // the subject, then the list
	betweenForm    // the subject and its bounds
	likeForm       // like or ilike; subject, pattern, and perhaps the escape
	arithmeticForm // the operator; two sides
	concatForm     // two or more parts
	caseForm       // when, then, ..., else
	switchForm     // the subject, then as caseForm
)

type syntax struct {
	form   form
	at     int
	text   string
	quoted bool
	typ    loader.Type
	args   []*syntax
	bound  *node // what a field of a template stands for
}

// parser keeps its first error and then sees only the end, so that the rules of the
// grammar need not check after each part.
type parser struct {
	*Expression
	rest  []token
	depth int
	named map[[2]string]bool
	err   *loader.Error
}

func (e *Expression) parse() error {
	tokens, err := e.tokens()
	if err != nil {
		return err
	}
	return e.parseTokens(tokens)
}

func (e *Expression) parseTokens(tokens []token) error {
	if len(tokens) == 1 {
		return loader.Invalidf("the expression is empty")
	}
	p := &parser{Expression: e, rest: tokens, depth: -1, named: map[[2]string]bool{}}
	if e.root = p.expression(); p.peek().kind != endToken {
		p.unexpected("an operator or the end")
	}
	if p.err != nil {
		return p.err
	}
	return nil
}

func (p *parser) peek() token { return p.rest[0] }

func (p *parser) next() token {
	next := p.rest[0]
	if next.kind != endToken {
		p.rest = p.rest[1:]
	}
	return next
}

// accept takes the words or symbols if they all come next.
func (p *parser) accept(keys ...string) bool {
	for i, key := range keys {
		if p.rest[i].key != key {
			return false
		}
	}
	p.rest = p.rest[len(keys):]
	return true
}

func (p *parser) expect(key string) {
	if !p.accept(key) {
		p.unexpected(key)
	}
}

func (p *parser) fail(at int, err *loader.Error) *syntax {
	if p.err == nil {
		p.err, p.rest = p.point(at, err), p.rest[len(p.rest)-1:]
	}
	return &syntax{form: nullForm}
}

func (p *parser) unexpected(wanted string) *syntax {
	found := p.peek()
	if found.kind == endToken {
		return p.fail(found.at, loader.Invalidf("the expression ends where it needs %s", wanted))
	}
	err := loader.Invalidf("expected %s, but found %s", wanted, loader.Show(found.text))
	switch {
	case slices.Contains(reserved, found.key):
		err.Hint = `If that is a field, write it in double quotes: "` + found.text + `".`
	case found.kind == wordToken:
		err.Hint = "Write text in single quotes. " + quoteNames
	case slices.Contains(comparisons, found.key):
		err.Hint = "Join two comparisons with and."
	}
	return p.fail(found.at, err)
}

// nested parses with rule, one level further in.
func (p *parser) nested(rule func() *syntax) *syntax {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxNesting {
		return p.fail(p.peek().at, loader.Invalidf("the expression is nested more than %d levels deep", maxNesting))
	}
	return rule()
}

func (p *parser) expression() *syntax {
	return p.nested(func() *syntax {
		return p.series(logicForm, "or", func() *syntax { return p.series(logicForm, "and", p.negation) })
	})
}

// series parses parts with one operator between them.
func (p *parser) series(form form, operator string, part func() *syntax) *syntax {
	parts := []*syntax{part()}
	for p.accept(operator) {
		parts = append(parts, part())
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &syntax{form: form, at: parts[0].at, text: operator, args: parts}
}

func (p *parser) list() []*syntax {
	items := []*syntax{p.expression()}
	for p.accept(",") {
		items = append(items, p.expression())
	}
	return items
}

func negated(s *syntax, not bool) *syntax {
	if not {
		return &syntax{form: notForm, at: s.at, args: []*syntax{s}}
	}
	return s
}

func (p *parser) negation() *syntax {
	if p.accept("not") {
		return negated(p.nested(p.negation), true)
	}
	subject := p.comparison()
	for at := p.peek().at; p.accept("is"); at = p.peek().at {
		not := p.accept("not")
		test := &syntax{form: isForm, at: at, text: p.peek().key, args: []*syntax{subject}}
		switch {
		case p.accept("distinct", "from"):
			test.form, test.args = compareForm, append(test.args, p.comparison())
		case !p.accept("null") && !p.accept("true") && !p.accept("false"):
			return p.unexpected("null, true, false or distinct from")
		}
		subject = negated(test, not)
	}
	return subject
}

var comparisons = []string{"=", "<>", "!=", "<", "<=", ">", ">="}

func (p *parser) comparison() *syntax {
	left := p.membership()
	if !slices.Contains(comparisons, p.peek().key) {
		return left
	}
	operator := p.next()
	right := p.membership()
	if right.form == nullForm {
		return p.fail(operator.at, loader.Invalidf("a comparison with null is never true").Hintf("Write is null, or is not null."))
	}
	return &syntax{form: compareForm, at: operator.at, text: strings.Replace(operator.key, "!=", "<>", 1), args: []*syntax{left, right}}
}

func (p *parser) membership() *syntax {
	subject := p.concatenation()
	not := p.accept("not")
	test := &syntax{at: p.peek().at, text: p.peek().key, args: []*syntax{subject}}
	switch {
	case p.accept("in"):
		p.expect("(")
		test.form, test.args = inForm, append(test.args, p.list()...)
		p.expect(")")
	case p.accept("between"):
		low := p.concatenation()
		p.expect("and")
		test.form, test.args = betweenForm, append(test.args, low, p.concatenation())
	case p.accept("like") || p.accept("ilike"):
		test.form, test.args = likeForm, append(test.args, p.concatenation())
		if p.accept("escape") {
			test.args = append(test.args, p.concatenation())
		}
	case not:
		return p.unexpected("in, between or like after not")
	default:
		return subject
	}
	return negated(test, not)
}

func (p *parser) concatenation() *syntax {
	return p.series(concatForm, "||", func() *syntax {
		return p.arithmetic(func() *syntax { return p.arithmetic(p.signed, "*", "/", "%") }, "+", "-")
	})
}

func (p *parser) arithmetic(side func() *syntax, operators ...string) *syntax {
	left := side()
	for slices.Contains(operators, p.peek().key) {
		operator := p.next()
		left = &syntax{form: arithmeticForm, at: operator.at, text: operator.key, args: []*syntax{left, side()}}
	}
	return left
}

func (p *parser) signed() *syntax {
	if sign := p.peek(); p.accept("-") || p.accept("+") {
		zero := &syntax{form: constantForm, at: sign.at, text: "0", typ: integerType}
		return &syntax{form: arithmeticForm, at: sign.at, text: sign.key, args: []*syntax{zero, p.nested(p.signed)}}
	}
	value := p.term()
	for at := p.peek().at; p.accept("::"); at = p.peek().at {
		value = &syntax{form: castForm, at: at, typ: p.typeName(), args: []*syntax{value}}
	}
	return value
}
