package kettle

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

func testEntries() []entryType {
	return []entryType{
		{"SIMPLE_EVAL", "Simple evaluation", simpleEvaluation},
		{"EVAL", "JavaScript", scriptEntry},
		{"EVAL_TABLE_CONTENT", "Evaluate rows number in a table", tableContent},
	}
}

// boundVariable spells a variable in an expression.
func boundVariable(name string) string {
	if plainName.MatchString(name) {
		return ":" + name
	}
	return `:"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

var variableMention = regexp.MustCompile(`\$\{([^{}]+)\}`)

// boundText spells text with variables as an expression that binds them. It is never NULL.
func boundText(written string) string {
	written = withVariables(written)
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	var parts []string
	at := 0
	for _, found := range variableMention.FindAllStringSubmatchIndex(written, -1) {
		if found[0] > at {
			parts = append(parts, quote(written[at:found[0]]))
		}
		parts, at = append(parts, boundVariable(written[found[2]:found[3]])), found[1]
	}
	if at == 0 {
		return quote(written)
	} else if at < len(written) {
		parts = append(parts, quote(written[at:]))
	}
	return "concat(" + strings.Join(parts, ", ") + ")"
}

func simpleEvaluation(e *entry) {
	name, ofField := strings.TrimSpace(e.setting("variablename")), !strings.EqualFold(cmp.Or(e.text("valuetype"), "field"), "variable")
	if ofField {
		name = "row." + e.text("fieldname")
	}
	if !strings.Contains(name, "${") {
		name = "${" + name + "}"
	}
	var test string
	switch kind := strings.ToLower(e.text("fieldtype")); {
	case name == "${}" || ofField && strings.Count(name, "${") > 1:
		e.unsupportedf("%s: the entry must name its variable or field", e.kind)
	case e.flag("successwhenvarset") && !ofField:
		test = boundVariable(strings.TrimSuffix(strings.TrimPrefix(name, "${"), "}")) + " is not null"
	case kind == "boolean":
		test = "lower(" + boundText(name) + ") in ('y', 'yes', 'true', '1')"
		if strings.EqualFold(e.text("successbooleancondition"), "false") {
			test = "not " + test
		}
	case kind == "number":
		test = e.orderedTest(name, func(written string) string { return "try_cast(" + boundText(written) + " as float)" })
	case kind == "datetime":
		test = e.orderedTest(name, func(written string) string {
			return "try(parse_timestamp(" + boundText(written) + ", " + boundText(e.text("mask")) + "))"
		})
	default:
		test = e.textTest(boundText(name))
	}
	if ofField {
		test = boundVariable("row."+e.text("fieldname")) + " is not null and " + test
	}
	e.emitTest("condition", options{"test", test})
	e.ignore("fieldname", "mask", "comparevalue", "minvalue", "maxvalue", "successcondition", "successnumbercondition", "successbooleancondition", "successwhenvarset")
}

var comparisonMarks = map[string]string{"equal": "=", "different": "<>", "smaller": "<", "smallequal": "<=", "greater": ">", "greaterequal": ">="}

func (e *entry) textTest(value string) string {
	other, condition := boundText(e.text("comparevalue")), strings.ToLower(cmp.Or(e.text("successcondition"), "equal"))
	positive, negated := strings.CutPrefix(condition, "not")
	test := ""
	switch positive {
	case "equal", "different":
		test = value + " " + comparisonMarks[positive] + " " + other
	case "contains":
		test = "strpos(" + value + ", " + other + ") > 0"
	case "startswith", "startwith":
		test = "starts_with(" + value + ", " + other + ")"
	case "endswith", "endwith":
		test = "ends_with(" + value + ", " + other + ")"
	case "regexp":
		test = "regexp_like(" + value + ", " + boundText("^(?:"+e.text("comparevalue")+`)\z`) + ")"
	case "inlist":
		test = "strpos(regexp_replace(" + boundText(","+e.text("comparevalue")+",") + `, '\s*,\s*', ','), concat(',', ` + value + ", ',')) > 0"
	default:
		e.unsupportedf("%s: the condition %s is not supported", e.kind, loader.Show(condition))
	}
	if negated {
		return "not " + test
	}
	return test
}

// orderedTest compares numbers or dates, which read spells.
func (e *entry) orderedTest(name string, read func(string) string) string {
	value, other, condition := read(name), e.text("comparevalue"), strings.ToLower(cmp.Or(e.text("successnumbercondition"), "equal"))
	switch {
	case comparisonMarks[condition] != "":
		return value + " " + comparisonMarks[condition] + " " + read(other)
	case condition == "between":
		return value + " between " + read(e.text("minvalue")) + " and " + read(e.text("maxvalue"))
	case strings.HasSuffix(condition, "inlist") && !strings.Contains(withVariables(other), "${"):
		items := strings.Split(other, ",")
		for i, item := range items {
			items[i] = read(strings.TrimSpace(item))
		}
		return value + map[bool]string{true: " in (", false: " not in ("}[condition == "inlist"] + strings.Join(items, ", ") + ")"
	}
	e.unsupportedf("%s: the condition %s is not supported with %s", e.kind, loader.Show(condition), loader.Show(other))
	return ""
}

// plainScripts are the scripts that an expression says as well, without their spaces and semicolons.
var plainScripts = map[string]string{
	"true": "true", "false": "false",
	"errors==0": ":previous_status <> 'failed'", "errors!=0": ":previous_status = 'failed'", "errors>0": ":previous_status = 'failed'",
}

func scriptEntry(e *entry) {
	script := e.text("script")
	if test := plainScripts[strings.TrimSuffix(strings.Join(strings.Fields(script), ""), ";")]; test != "" {
		e.emitTest("condition", options{"test", test})
		return
	}
	e.emitTest("kettle_script", options{"code", strings.TrimSpace(script)})
}

var rowCountMarks = map[string]string{
	"rows_count_equal": "=", "rows_count_different": "<>", "rows_count_smaller": "<",
	"rows_count_smaller_equal": "<=", "rows_count_greater": ">", "rows_count_greater_equal": ">=",
}

func tableContent(e *entry) {
	source, substitute := qualifiedName(e.element, "tablename"), true
	if query := strings.TrimRight(e.text("custom_sql"), "; \t\r\n"); e.flag("is_custom_sql") {
		if substitute = e.flag("is_usevars"); substitute {
			query = withVariables(query)
		}
		source = "(" + query + "\n) counted"
	}
	e.emit("sql", options{
		"connection", e.connection("connection"), "script", "select count(*) as rows_counted from " + source,
		"substitute", substitute && strings.Contains(source, "${"), "as_variables", true,
	})
	limit := "coalesce(try_cast(" + boundText(e.text("limit")) + " as integer), 0)"
	e.emitTest("condition", options{"test", ":rows_counted " + cmp.Or(rowCountMarks[e.text("success_condition")], "=") + " " + limit})
	if e.ignore("is_usevars"); !e.flag("is_custom_sql") {
		e.ignore("add_rows_result", "clear_result_rows")
	} else if !e.flag("add_rows_result") {
		e.ignore("clear_result_rows")
	}
}

// qualifiedName spells the table of an element, with its schema, for a statement.
func qualifiedName(in *element, tag string) string {
	return strings.TrimPrefix(withVariables(in.text("schemaname")+"."+in.text(tag)), ".")
}
