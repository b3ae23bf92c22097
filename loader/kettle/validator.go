package kettle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

// validate computes, for each field, a temporary one of its name that fails where a rule is broken.
func validate(s *step) {
	s.ignore("validate_all", "concat_errors", "concat_separator")
	if handling := s.errorHandling(); handling != nil {
		if s.flag("validate_all") && (!s.flag("concat_errors") || handling.text("nr_valuename")+handling.text("fields_valuename") != "") {
			s.unsupportedf("%s: reporting all errors of a row, and not only the first, is not supported", s.kind)
		}
		if handling.text("codes_valuename") != "" {
			s.unsupportedf("%s: a field for the codes of errors is not supported", s.kind)
		}
	}
	var checks loader.Pairs
	var names []string
	for _, e := range s.all("validator_field") {
		branches, name := brokenRules(s, e), literally(e.text("name"))
		if i := slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(name, other) }); i >= 0 {
			checks[i].Value += branches
		} else if branches != "" {
			checks, names = append(checks, loader.Pair{Key: name, Value: branches}), append(names, name)
		}
	}
	for i := range checks {
		checks[i].Value = "case" + checks[i].Value + " end"
	}
	if len(checks) > 0 {
		s.emit("compute", options{"fields", checks, "if_taken", "number", "temporary", names})
	}
}

// brokenRules gives a branch of a case for each rule of a validation, in Kettle's order.
func brokenRules(s *step, e *element) (branches string) {
	e.ignore("validation_name", "error_code", "error_description", "sourcing_step", "sourcing_field")
	field, compared := s.fields.operand(e.text("name")), declare(e)
	compared.kind = cmp.Or(kindOf(e.text("data_type")), "String")
	compared.mask = compared.spelling.mask(compared.kind)
	x, text := field.sql, field.as("String")
	rule := func(applies bool, broken, reason string) {
		if applies {
			message := cmp.Or(e.text("error_description"), literally(e.text("name")+" "+reason))
			branches += " when " + broken + " then " + sqlCall("error", sqlSetting(message))
		}
	}
	value := func(written string) string {
		constant := compared.fromText(sqlSetting(written))
		return ofKind(constant.kind, constant.sql).like(field)
	}
	limit := func(path, broken, reason string, spell func(string) string) {
		written := e.text(path)
		rule(written != "", strings.Replace(broken, "\x00", spell(written), 1), reason+" "+written)
	}
	length := func(written string) string { return readAs(sqlSetting(written), "", ofKind("Integer", "")) }
	whole := func(written string) string { return sqlSetting(wholeMatch(written)) }

	rule(!e.flag("null_allowed"), x+" is null", "is NULL")
	rule(e.flag("only_null_allowed"), x+" is not null", "is not NULL")
	rule(e.flag("data_type_verified") && kindOf(e.text("data_type")) != "" && field.kind != compared.kind,
		sqlCall("kettle_type", x)+" <> "+sqlText(strings.Replace(compared.kind, "Timestamp", "Date", 1)), "is not of type "+compared.kind)
	limit("min_length", "length("+text+") < \x00", "is shorter than", length)
	if e.number("max_length", 0) >= 0 {
		limit("max_length", "length("+text+") > \x00", "is longer than", length)
	}
	limit("min_value", x+" < \x00", "is below", value)
	limit("max_value", x+" > \x00", "is above", value)
	var allowed []string
	for _, item := range e.all("allowed_value/value") {
		if item.own() != "" {
			allowed = append(allowed, value(item.own()))
		}
	}
	rule(len(allowed) > 0, x+" not in ("+strings.Join(allowed, ", ")+")", "is not in the list")
	rule(e.flag("only_numeric_allowed") && !isNumberKind(field.kind),
		sqlCall("kettle_type", x)+" not in ('Integer', 'Number', 'BigNumber') and "+sqlCall("regexp_like", text, `'\D'`), "has more than digits")
	limit("start_string", "not starts_with("+text+", \x00)", "does not start with", sqlSetting)
	limit("end_string", "not ends_with("+text+", \x00)", "does not end with", sqlSetting)
	limit("start_string_not_allowed", "starts_with("+text+", \x00)", "starts with", sqlSetting)
	limit("end_string_not_allowed", "ends_with("+text+", \x00)", "ends with", sqlSetting)
	limit("regular_expression", "not regexp_like("+text+", \x00)", "does not match", whole)
	limit("regular_expression_not_allowed", "regexp_like("+text+", \x00)", "matches", whole)
	return branches
}
