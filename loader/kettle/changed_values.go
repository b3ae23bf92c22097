package kettle

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

func mapValues(c *computation) {
	source, name := c.text("field_to_use"), c.text("target_field")
	field := c.fields.operand(source)
	result, unmatched := ofKind("String", ""), "null"
	if name == "" {
		result, unmatched = field, field.sql
	}
	spell := func(text string) string {
		if text == "" || name != "" {
			return sqlText(text)
		}
		return readAs(sqlText(text), "", field)
	}
	var sources []string
	targets := map[string]string{}
	for _, e := range c.all("fields/field") {
		from := e.text("source_value")
		if _, repeated := targets[from]; !repeated && from != "" {
			sources = append(sources, from)
		}
		targets[from] = e.text("target_value")
	}
	fallback := c.text("non_match_default")
	if fallback != "" {
		unmatched = spell(fallback)
	}
	if result.sql = unmatched; len(sources) > 0 {
		result.sql = "case " + field.plainText()
		for _, from := range sources {
			result.sql += " when " + sqlText(from) + " then " + spell(targets[from])
		}
		result.sql += strings.TrimSuffix(" else "+unmatched, " else null") + " end"
	}
	if fallback != "" || targets[""] != "" {
		result.sql = "case when " + field.sql + " is null then " + spell(targets[""]) + " else " + result.sql + " end"
	}
	c.assign(name, source, result)
}

// numberRange names all the ranges that hold the value, with commas between them.
func numberRange(c *computation) {
	field := c.fields.operand(c.text("inputField"))
	x, overlapping, reached := field.sql, false, math.Inf(-1)
	if !isNumberKind(field.kind) {
		x = field.as("Number")
	}
	var branches []string
	for _, e := range c.all("rules/rule") {
		bound := func(path string, open float64) float64 {
			if number, err := strconv.ParseFloat(strings.TrimSpace(e.text(path)), 64); err == nil {
				return number
			}
			return open
		}
		lower, upper := bound("lower_bound", -math.MaxFloat64), bound("upper_bound", math.MaxFloat64)
		var tests []string
		if lower > -math.MaxFloat64 {
			tests = append(tests, x+" >= "+strconv.FormatFloat(lower, 'f', -1, 64))
		}
		if upper < math.MaxFloat64 {
			tests = append(tests, x+" < "+strconv.FormatFloat(upper, 'f', -1, 64))
		}
		overlapping, reached = overlapping || lower < reached, max(reached, upper)
		branches = append(branches, "when "+cmp.Or(strings.Join(tests, " and "), x+" is not null")+" then "+sqlText(e.text("value")))
	}
	sql := sqlText(c.text("fallBackValue"))
	if overlapping {
		sql = "coalesce(nullif(concat_ws(',', case " + strings.Join(branches, " end, case ") + " end), ''), " + sql + ")"
	} else if len(branches) > 0 {
		sql = "case " + strings.Join(branches, " ") + " else " + sql + " end"
	}
	c.add(c.text("outputField"), ofKind("String", sql))
}

// orElse gives a field the text of a setting where it is NULL. Empty text is NULL itself.
func orElse(field operand, e *element, value, format, empty string) string {
	text, pattern := e.text(value), e.text(format)
	if e.flag(empty) || text == "" {
		return field.sql
	}
	return sqlCall("coalesce", field.sql, readAs(sqlSetting(text), pattern, field))
}

func ifNull(c *computation) {
	c.ignore("replaceAllByValue", "replaceAllMask", "setEmptyStringAll", "selectValuesType", "valuetypes", "fields")
	if c.flag("selectFields") {
		for _, e := range c.all("fields/field") {
			field := c.fields.operand(e.text("name"))
			if sql := orElse(field, e, "value", "mask", "set_empty_string"); sql != field.sql {
				c.replace(e.text("name"), operand{sql, field.knownField})
			}
		}
		return
	}
	each := ofKind("", "value")
	sql := orElse(each, c.element, "replaceAllByValue", "replaceAllMask", "setEmptyStringAll")
	if c.flag("selectValuesType") {
		types := slices.Clone(c.all("valuetypes/valuetype"))
		slices.Reverse(types) // the last line for a type wins
		sql = each.byType(func(o operand) string {
			i := slices.IndexFunc(types, func(e *element) bool {
				return o.kind != "" && strings.Replace(kindOf(e.text("name")), "Timestamp", "Date", 1) == o.kind
			})
			if i < 0 {
				return o.sql
			}
			return orElse(each, types[i], "value", "mask", "set_type_empty_string")
		}, "String", "Integer", "Number", "BigNumber", "Date", "Boolean", "Binary", "")
	}
	if sql != each.sql {
		c.emit("compute_all", options{"value", sql})
	}
}

func nullIf(c *computation) {
	for _, e := range c.all("fields/field") {
		if field, text := c.fields.operand(e.text("name")), e.text("value"); text != "" {
			field.sql = sqlCall("nullif", field.sql, readAs(sqlText(text), "", field))
			c.replace(e.text("name"), field)
		}
	}
}

func setConstants(c *computation) {
	spell := sqlText
	if c.flag("usevar") {
		spell = sqlSetting
	}
	for _, e := range c.all("fields/field") {
		field, text := c.fields.operand(e.text("name")), spell(e.text("value"))
		if e.flag("set_empty_string") {
			text = "null"
		}
		field.sql = readAs(text, e.text("mask"), field)
		c.replace(e.text("name"), field)
	}
}

func setFromFields(c *computation) {
	for _, e := range c.all("fields/field") {
		field, source := c.fields.operand(e.text("name")), c.fields.operand(e.text("replaceby"))
		// Kettle takes the value as it is, so both have one type.
		if field.kind == "" {
			field = source
		}
		field.sql = source.sql
		c.replace(e.text("name"), field)
	}
}
