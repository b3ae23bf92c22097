package kettle

import (
	"cmp"
	"strconv"
	"strings"
)

// fromText gives a declared field the value of an expression that is text.
func (f declaredField) fromText(sql string) operand {
	f.kind = cmp.Or(f.kind, "String")
	switch text := ofKind("String", sql); {
	case sql == "null":
		sql = "cast(null as " + nativeType(f.kind) + ")"
	case f.kind == "Integer" && wholeNumber.MatchString(sql):
		sql = strings.Trim(sql, "'")
	default:
		text.mask = f.readingMask()
		if strings.HasPrefix(sql, "'") && text.mask == defaultMasks[f.kind] {
			text.mask = ""
		}
		sql = text.as(f.kind)
	}
	return operand{sql, f.knownField}
}

func addConstants(c *computation) {
	for _, e := range c.all("fields/field") {
		f, text := declare(e), e.text("nullif")
		if e.flag("set_empty_string") {
			text = ""
		}
		value := f.fromText(sqlText(text))
		if f.kind == "Boolean" && text != "" {
			value.sql = strconv.FormatBool(strings.EqualFold(text, "Y") || strings.EqualFold(text, "true"))
		}
		if f.name != "" {
			c.add(f.name, value)
		}
	}
}

func getVariables(c *computation) {
	for _, e := range c.all("fields/field") {
		f, text := declare(e), sqlSetting(e.text("variable"))
		if trim := trimFunction(e.text("trim_type")); trim != "" {
			text = sqlCall(trim, text)
		}
		if f.kind == "Boolean" {
			text = "nullif(" + text + ", '')"
		}
		c.add(f.name, f.fromText(text))
	}
}
