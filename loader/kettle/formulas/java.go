package formulas

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	javaToken = lazyPattern(`//.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)+'|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\w*|` +
		`[\pL_$][\pL\d_$]*|&&|\|\||[=!<>]=|\+\+|--|<<|>>|\S`)
	javaLevels = []string{"||", "&&", "== !=", "< <= > >=", "+ -", "* / %"}
)

// java is the parser of Java's expressions. Where Java would throw for a NULL, the row fails.
type java struct{ parser }

// Java translates an expression.
func Java(source string, speller Speller) (Term, error) {
	j := &java{parser{Speller: speller}}
	return j.parse(source, javaToken(), j.expression)
}

// JavaCondition translates an expression that must be true or false.
func JavaCondition(source string, speller Speller) (Term, error) {
	t, err := Java(source, speller)
	return required(t), err
}

func required(t Term) Term {
	if !t.sure {
		t = fill(t.Kind, "required(#1)", t)
		t.sure = true
	}
	return t
}

// shown gives a term as + joins it to a text.
func shown(t Term) Term {
	if t = written(t); !t.sure {
		t = fill(text, "coalesce(#1, 'null')", t)
		t.sure = true
	}
	return t
}

func (j *java) expression() Term {
	return j.nested(func() Term {
		condition := j.binary(javaLevels, j.unary, j.operate)
		if !j.take("?") {
			return condition
		}
		a := j.expression()
		j.need(":")
		b := j.expression()
		if rest, chained := strings.CutPrefix(b.SQL, "case when "); chained && !b.loose {
			b.SQL = rest
			return fill(kindOfEither(a, b), "case when #1 then #2 when #3", required(condition), a, b)
		}
		return fill(kindOfEither(a, b), "case when #1 then #2 else #3 end", required(condition), a, b)
	})
}

// casts give a number, or a text, another type.
var casts = map[string]javaMethod{
	"int": {gives: integer, template: "cast(trunc(#1) as integer)"}, "long": {gives: integer, template: "cast(trunc(#1) as integer)"},
	"double": {gives: double, template: "cast(#1 as float)"},
}

func (j *java) unary() Term {
	cast, isCast := casts[j.ahead(1)]
	switch {
	case j.take("!"):
		return fill(boolean, "(not $1)", required(j.nested(j.unary)))
	case j.take("-"):
		t := required(j.nested(j.unary))
		return fill(t.Kind, "(-$1)", t)
	case j.take("+"):
		return required(j.nested(j.unary))
	case j.peek() == "(" && j.ahead(2) == ")" && (isCast || j.ahead(1) == "String"):
		if j.tokens = j.tokens[len("(T)"):]; !isCast {
			return j.nested(j.unary)
		}
		return fill(cast.gives, cast.template, required(j.nested(j.unary)))
	}
	t := j.primary()
	for j.take(".") {
		name := j.next()
		t = j.bounded(j.method(t, name, j.arguments(",", j.expression)))
	}
	return t
}

func (j *java) primary() Term {
	token := j.peek()
	first, _ := utf8.DecodeRuneInString(token)
	switch {
	case j.take("("):
		inner := j.expression()
		j.need(")")
		return inner
	case len(token) > 1 && (first == '"' || first == '\''):
		inner := strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`).Replace(j.next()[1 : len(token)-1])
		value, err := strconv.Unquote(`"` + inner + `"`)
		if err != nil || !utf8.ValidString(value) {
			return j.failf("an escape in %s is not supported", token)
		}
		t := j.textOf(value)
		t.character = first == '\''
		return t
	case first >= '0' && first <= '9' || first == '.' && len(token) > 1:
		return j.numeral(j.next())
	case token == "true" || token == "false":
		return fill(boolean, j.next())
	case j.take("null"):
		return Term{SQL: "null"}
	case j.take("new"):
		return j.static("new " + j.className())
	case !unicode.IsLetter(first) && first != '_' && first != '$':
		return j.unexpected()
	case j.ahead(1) == "." && (j.ahead(3) != "(" || isClass(token)):
		return j.static(j.className())
	case j.ahead(1) == "(":
		return j.failf("the method %s is not supported", token)
	}
	return j.fieldNamed(j.next())
}

func (j *java) numeral(token string) Term {
	digits := strings.TrimRight(token, "lL")
	if strings.Trim(digits, "0123456789") == "" && (digits == "0" || digits[0] != '0') {
		return j.number(digits, integer)
	}
	if digits = strings.TrimRight(token, "dD"); strings.Trim(digits, "0123456789.eE+-") != "" || !strings.ContainsAny(token, ".eEdD") {
		return j.failf("the number %s is not supported", token)
	}
	return fill(double, "cast(#1 as float)", j.number(digits, double))
}

// className reads names with points between, and leaves out a package of Java's own.
func (j *java) className() string {
	name := j.next()
	for j.take(".") {
		name += "." + j.next()
	}
	return javaPackage().ReplaceAllString(name, "")
}

var javaPackage = lazyPattern(`^java\.(lang|util|text|math|net)\.`)

func (j *java) operate(operator string, a, b Term) Term {
	switch {
	case operator == "&&":
		return chain(boolean, "and", required(a), required(b))
	case operator == "||":
		return chain(boolean, "or", required(a), required(b))
	case operator == "==" || operator == "!=":
		return j.equal(operator == "==", a, b)
	case operator == "+" && (a.Kind == text && !a.character || b.Kind == text && !b.character):
		return chain(text, "||", shown(a), shown(b))
	case a.character || b.character:
		if operator == "+" && (a.field || b.field) && !a.isNumber() && !b.isNumber() {
			return chain(text, "||", shown(a), shown(b))
		}
		return j.failf("calculating with a char is not supported")
	case operator[0] == '<' || operator[0] == '>':
		return fill(boolean, "($1 "+operator+" $2)", required(a), required(b))
	}
	kind := ""
	if a.Kind == integer && b.Kind == integer {
		kind = integer
	} else if a.Kind == double || b.Kind == double {
		kind = double
	}
	switch {
	case operator == "+" && (a.Kind == "" || b.Kind == ""):
		t := fill("", "java_add(#1, #2)", a, b)
		t.sure = true
		return t
	case operator == "/" && kind != double:
		return fill(kind, "java_divide(#1, #2)", required(a), required(b))
	}
	return chain(kind, operator, required(a), required(b))
}

func (j *java) equal(same bool, a, b Term) Term {
	operator, test := "=", "($1 is null)"
	if !same {
		operator, test = "<>", "($1 is not null)"
	}
	if a.SQL == "null" {
		a, b = b, a
	}
	switch {
	case b.SQL == "null":
		a.sure = true
		return fill(boolean, test, a)
	case a.Kind == text && !a.character || b.Kind == text && !b.character:
		return j.failf("== and != between texts, which in Java do not compare their letters, are not supported; write a.equals(b)")
	}
	return fill(boolean, "($1 "+operator+" $2)", required(a), required(b))
}
