package expr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
	"github.com/ladle-etl/ladle/loader/mask"
)

// kettleFunctions serve converted files, where a result depends on types that only a run can know.
var kettleFunctions = []function{
	{"kettle_type", "x", "the type that x has in Kettle: String, Integer, Number, BigNumber, Date, Boolean, Binary, or None if it has none yet. " +
		"In `case kettle_type(x) when`, only the branch that is taken must suit x", "kettle_type(1)", "Integer",
		func(_ *binder, call *syntax, args []*node) (*node, error) {
			return newConstant(call.at, textType, []byte(args[0].kettleType())), nil
		}},
	{"kettle_cast", "x, type [, mask [, locale]]", "x converted to one of those types by Kettle's rules and default masks", "kettle_cast(true, 'String')", "Y",
		func(b *binder, call *syntax, args []*node) (*node, error) {
			return b.kettleCast(call, args[0], string(args[1].value), args[2:])
		}},
	{"kettle_like", "x, y [, mask]", "x converted in that way to the type of y, unless both are numbers", "kettle_like(7, 'a') < '10'", "false",
		func(b *binder, call *syntax, args []*node) (*node, error) {
			to := args[1].kettleType()
			if to == "None" || args[0].claimedKind().IsNumber() && args[1].claimedKind().IsNumber() {
				return args[0], nil
			}
			return b.kettleCast(call, args[0], to, args[2:])
		}},
}

// kettleType follows the way in which Kettle types a database's columns.
func (n *node) kettleType() string {
	const longDigits, doubleDigits = 18, 15
	typ := n.typ
	if typ.Kind == loader.Untyped && n.field != nil {
		typ = n.field.Declared
	}
	switch kind := n.claimedKind(); {
	case typ.IsWhole() && typ.Precision <= longDigits:
		return "Integer"
	case kind == loader.Float || kind == loader.Decimal && typ.Precision > 0 && typ.Precision <= doubleDigits:
		return "Number"
	case kind.IsNumber():
		return "BigNumber"
	case kind.IsTime():
		return "Date"
	case kind == loader.Boolean:
		return "Boolean"
	case kind == loader.Bytes:
		return "Binary"
	case kind == loader.Untyped && n.value == nil:
		return "None"
	}
	return "String"
}

// kettleBranch gives the branch that a case over kettle_type takes, or nil for any other syntax.
func (b *binder) kettleBranch(s *syntax) (*syntax, error) {
	if s.form != switchForm || s.args[0].form != callForm || s.args[0].text != "kettle_type" {
		return nil, nil
	}
	subject, err := b.bind(s.args[0])
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(s.args[1:len(s.args)-1], 2) {
		if pair[0].form != constantForm {
			return nil, b.invalidf(pair[0].at, "a type must be text in single quotes, such as 'Integer'")
		} else if pair[0].text == string(subject.value) {
			return pair[1], nil
		}
	}
	return s.args[len(s.args)-1], nil
}

func (b *binder) kettleCast(call *syntax, x *node, to string, spelt []*node) (*node, error) {
	spelling, err := b.spelling(spelt)
	if err != nil {
		return nil, err
	}
	from, own := x.kettleType(), x.asField().Spelling
	if from == to && x.typ.Kind == loader.Untyped && to != "String" || from == "Date" && to == "Date" {
		from = "None"
	}
	text := KettleCast("x", from, to, cmp.Or(spelling.Mask, own.Mask), cmp.Or(spelling.Locale, own.Locale))
	if text == "" {
		return nil, b.invalidf(call.at, "%s cannot become Kettle's type %s", x.describe(), loader.Show(to))
	}
	// A constant that does not convert fails only the rows that need it.
	subject := *x
	subject.constant = false
	cast, err := b.expand(call.at, text, &subject)
	if err != nil || !x.constant {
		return cast, err
	}
	return fold(cast, nil), nil
}

// expandWith binds an expression whose fields x and y stand for the operands.
func (b *binder) expandWith(at int, text string, operands ...*node) (*node, error) {
	template, err := Parse(text)
	if err != nil {
		return nil, err
	}
	var fill func(*syntax)
	fill = func(s *syntax) {
		if s.at = at; s.form == fieldForm {
			s.bound = operands[0]
			if s.text == "y" {
				s.bound = operands[1]
			}
		}
		for _, arg := range s.args {
			fill(arg)
		}
	}
	fill(template.root)
	return b.bind(template.root)
}

// KettleMask gives the mask that writes a type of Kettle's where a field has none. An Integer needs none.
func KettleMask(kind string) string {
	return map[string]string{
		"Number": "0.0#########", "BigNumber": "0.0###################", "Boolean": "Y/N",
		"Date": "yyyy/MM/dd HH:mm:ss.SSS", "Timestamp": "yyyy/MM/dd HH:mm:ss.SSSSSSSSS",
	}[kind]
}

var kettleTypes = map[string]string{
	"String": "text", "Integer": "integer", "Number": "float", "BigNumber": "decimal",
	"Date": "timestamp", "Timestamp": "timestamp(9)", "Boolean": "boolean", "Binary": "bytes",
}

// KettleCast spells Kettle's conversion of the expression x from one of its types to another. It
// gives nothing if there is none. The mask and locale are for the side that is text.
func KettleCast(x, from, to, pattern, locale string) string {
	cast := func(x string) string { return "cast(" + x + " as " + kettleTypes[to] + ")" }
	isTime := func(kind string) bool { return kind == "Date" || kind == "Timestamp" }
	switch {
	case from == to || isTime(from) && isTime(to):
		return x
	case kettleTypes[to] == "":
		return ""
	case from == "None" && (pattern == "" || to == "String"):
		return cast(x)
	case from == "String" || from == "None":
		return readAsKettle(x, to, pattern, locale)
	case to == "String" && (from == "Binary" || from == "Integer" && !mask.IsNumber(pattern)):
		return cast(x)
	case to == "String":
		if from == "Boolean" || pattern == "" || isTime(from) != convert.TypeOfMask(pattern).Kind.IsTime() {
			pattern = KettleMask(from)
		}
		return masked("format", x, pattern, locale)
	case from == "Binary" || to == "Binary" || from == "Boolean" && isTime(to) || isTime(from) && to == "Boolean" || to == "Timestamp" || from == "Timestamp":
		return ""
	case from == "Date": // milliseconds since 1970
		return cast("extract(epoch from " + x + ") * 1000 + cast(format(" + x + ", 'SSS') as integer)")
	case to == "Date":
		seconds := "floor((" + x + ") / 1000)"
		return cast("format(date_add('second', " + seconds + ", timestamptz '1970-01-01 00:00+00'), 'yyyy-MM-dd HH:mm:ss.') || " +
			"lpad(floor(" + x + ") - " + seconds + " * 1000, 3, '0')")
	case to == "Boolean" && from == "Number":
		return "(trunc(" + x + ") <> 0)"
	case to == "Boolean":
		return "(" + x + " <> 0)"
	case to == "Integer" && from == "Number":
		return cast("round(" + x + ", 0, 'half_ceiling')")
	case to == "Integer" && from == "BigNumber":
		return cast("trunc(" + x + ")")
	}
	return cast(x)
}

func readAsKettle(x, to, pattern, locale string) string {
	switch kind := convert.TypeOfMask(pattern).Kind; to {
	case "Boolean":
		return "(upper(" + x + ") in ('Y', 'YES', 'TRUE', '1'))"
	case "Date", "Timestamp":
		if kind.IsTime() {
			return masked("parse_timestamp", x, pattern, locale)
		}
	case "Integer":
		if kind.IsNumber() && strings.Trim(pattern, "#0.;-") != "" {
			x = "trunc(" + masked("parse_number", x, pattern, "") + ")"
		}
	case "Number", "BigNumber":
		if !kind.IsNumber() {
			pattern = "0.#"
		}
		x = masked("parse_number", x, pattern, "")
	}
	return "cast(" + x + " as " + kettleTypes[to] + ")"
}

// masked spells a call. Kettle's locale is only for dates.
func masked(function, x, pattern, locale string) string {
	quoted := func(text string) string { return ", '" + strings.ReplaceAll(text, "'", "''") + "'" }
	if locale == "" || mask.IsNumber(pattern) {
		return function + "(" + x + quoted(pattern) + ")"
	}
	return function + "(" + x + quoted(pattern) + quoted(locale) + ")"
}
