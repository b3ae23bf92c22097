package expr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
)

// reserved words name a field only in double quotes. Words such as date, year and left
// are not among them, since files use them.
var reserved = strings.Fields("and or not is in between like ilike when then else end as distinct select")

func (p *parser) term() *syntax {
	first := p.peek()
	switch {
	case first.kind == numberToken:
		return p.number(p.next())
	case first.kind == textToken:
		return &syntax{form: constantForm, at: first.at, text: p.next().text}
	case first.kind == paramToken:
		return p.name(paramForm, &p.params)
	case first.kind == quotedToken:
		return p.name(fieldForm, &p.fields)
	case p.accept("("):
		inner := p.expression()
		p.expect(")")
		return inner
	case first.key == "select":
		return p.fail(first.at, loader.Invalidf("an expression cannot hold a query").Hintf("Put the query in a table_input step."))
	case first.kind != wordToken || slices.Contains(reserved, first.key):
		return p.unexpected("a value")
	}
	return p.word(first, p.rest[1])
}

func (p *parser) word(first, second token) *syntax {
	switch {
	case p.accept("null"):
		return &syntax{form: nullForm, at: first.at}
	case p.accept("true"):
		return &syntax{form: constantForm, at: first.at, text: "1", typ: booleanType}
	case p.accept("false"):
		return &syntax{form: constantForm, at: first.at, text: "0", typ: booleanType}
	case p.accept("case"):
		return p.cases(first.at)
	case p.accept("current_date") || p.accept("current_timestamp"):
		if p.accept("(") {
			p.expect(")")
		}
		return &syntax{form: callForm, at: first.at, text: first.key}
	case p.accept("cast", "(") || p.accept("try_cast", "("):
		value := p.expression()
		p.expect("as")
		cast := &syntax{form: castForm, at: first.at, typ: p.typeName(), args: []*syntax{value}}
		if p.expect(")"); first.key == "cast" {
			return cast
		}
		// The outer cast gives a type to the NULL of a constant that fails.
		return &syntax{form: castForm, at: first.at, typ: cast.typ, args: []*syntax{{form: callForm, at: first.at, text: "try", args: []*syntax{cast}}}}
	case first.key == "interval" && (second.kind == textToken || second.kind == numberToken || second.kind == paramToken):
		return p.interval(p.next().at)
	case second.kind == textToken && slices.Contains([]string{"date", "timestamp", "timestamptz"}, first.key):
		return &syntax{form: castForm, at: first.at, typ: p.typeName(), args: []*syntax{p.term()}}
	case second.key == "(":
		return p.call()
	}
	return p.name(fieldForm, &p.fields)
}

func (p *parser) name(form form, names *[]string) *syntax {
	name := p.next()
	if key := [2]string{string(rune(form)), name.text}; !p.named[key] {
		p.named[key], *names = true, append(*names, name.text)
	}
	return &syntax{form: form, at: name.at, text: name.text, quoted: name.kind == quotedToken}
}

func (p *parser) number(written token) *syntax {
	if n, err := strconv.ParseInt(written.text, 10, 64); err == nil {
		return &syntax{form: constantForm, at: written.at, text: strconv.FormatInt(n, 10), typ: integerType}
	}
	value, err := convert.Value(strings.TrimSuffix(written.text, "."), decimalType, nil)
	if err != nil {
		return p.fail(written.at, loader.Invalidf("%w", err))
	}
	return &syntax{form: constantForm, at: written.at, text: value, typ: decimalType}
}

func (p *parser) cases(at int) *syntax {
	s := &syntax{form: caseForm, at: at}
	if p.peek().key != "when" {
		s.form, s.args = switchForm, []*syntax{p.expression()}
	}
	p.expect("when")
	for more := true; more; more = p.accept("when") {
		s.args = append(s.args, p.expression())
		p.expect("then")
		s.args = append(s.args, p.expression())
	}
	otherwise := &syntax{form: nullForm, at: at}
	if p.accept("else") {
		otherwise = p.expression()
	}
	p.expect("end")
	s.args = append(s.args, otherwise)
	return s
}

// interval reads '3' day, 3 day, :n day or '3 days'.
func (p *parser) interval(at int) *syntax {
	count, unit := p.term(), ""
	if words := strings.Fields(count.text); count.form == constantForm && len(words) > 1 {
		count.text, unit = words[0], strings.Join(words[1:], " ")
	} else {
		unit = p.next().text
	}
	name, err := unitNamed(unit)
	if err != nil {
		return p.fail(at, err)
	}
	return &syntax{form: intervalForm, at: at, text: name, args: []*syntax{count}}
}

func (p *parser) typeName() loader.Type {
	first := p.peek()
	if first.kind != wordToken {
		p.unexpected("the name of a type")
		return loader.Type{}
	}
	name := p.next().text
	if p.accept("precision") {
		name += " precision"
	} else if p.accept("varying") {
		name += " varying"
	}
	if p.peek().key == "(" {
		for p.peek().key != ")" && p.peek().kind != endToken {
			name += " " + p.next().text
		}
		p.expect(")")
		name += ")"
	}
	if zone := p.peek().key; p.accept("with", "time", "zone") || p.accept("without", "time", "zone") {
		name += " " + zone + " time zone"
	}
	typ, err := convert.ParseType(name)
	if err != nil {
		p.fail(first.at, loader.Errors(err)[0])
	}
	return typ
}

func (p *parser) call() *syntax {
	name := p.next()
	p.expect("(")
	call := &syntax{form: callForm, at: name.at, text: name.key}
	if _, known := functionsByName[call.text]; !known {
		return p.fail(name.at, unknownFunction(name.text))
	}
	if p.peek().key != ")" {
		p.arguments(call)
	}
	p.expect(")")
	if err := functionsByName[call.text].checkCount(call.text, len(call.args)); err != nil {
		return p.fail(name.at, err)
	}
	return call
}

// arguments reads a plain list, or one of the lists in which SQL has words for commas.
func (p *parser) arguments(call *syntax) {
	switch first := p.peek(); {
	case call.text == "extract" && first.kind == wordToken && p.accept(first.key, "from"):
		call.args = []*syntax{{form: constantForm, at: first.at, text: first.key}, p.expression()}
	case call.text == "position":
		part := p.concatenation()
		p.expect("in")
		call.args = []*syntax{p.concatenation(), part}
	case call.text == "trim":
		p.trimArguments(call)
	default:
		call.args = p.list()
		if call.text == "substring" && len(call.args) == 1 && p.accept("from") {
			if call.args = append(call.args, p.expression()); p.accept("for") {
				call.args = append(call.args, p.expression())
			}
		}
	}
}

func (p *parser) trimArguments(call *syntax) {
	switch {
	case p.accept("leading"):
		call.text = "ltrim"
	case p.accept("trailing"):
		call.text = "rtrim"
	default:
		p.accept("both")
	}
	p.accept("from")
	if call.args = p.list(); len(call.args) == 1 && p.accept("from") {
		call.args = []*syntax{p.expression(), call.args[0]}
	}
}
