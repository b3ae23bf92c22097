package kettle

import (
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

// rowByRow are the native steps whose result for a row does not depend on which other rows they see.
var rowByRow = []string{
	"dummy", "compute", "compute_all", "repeat", "delay", "select", "filter", "switch", "split", "unpivot", "script", "log", "distribute", "sequence", "table_sequence",
	"table_output", "table_lookup", "dimension_lookup", "abort", loader.CallKind,
}

func (s *step) copies() string {
	if method := strings.ToLower(s.text("partitioning/method")); method != "" && method != "none" {
		return "partitions by " + method
	}
	if copies := strings.TrimSpace(s.text("copies")); s.number("copies", 2) > 1 && copies != "" {
		return copies + " copies"
	}
	return ""
}

// checkCopies refuses copies and partitions of a step, unless they only share out its rows.
func (s *step) checkCopies() {
	copies := s.copies()
	if s.ignore("partitioning", "target_step_partitioning"); copies == "" || s.flag("parallel") {
		return
	}
	for _, native := range s.emitted {
		perRow := len(native.From) > 0 && (isSource(native.Kind) && native.Kind != "sql" || s.flag("execute_each_row"))
		if !perRow && (!slices.Contains(rowByRow, native.Kind) || len(native.From) == 0) {
			s.unsupportedf("%s runs as %s, which changes its result; that is not supported", s.kind, copies).Hintf("Set it to one copy.")
			return
		}
	}
	for _, source := range s.sources {
		repeats := !source.flagOr("distribute", true) && source.routes[s] == "" && !strings.HasPrefix(copies, "partitions")
		if source.copies() != copies && (repeats || copies == "partitions by mirror") {
			s.unsupportedf("%s runs as %s, each of which gets every row; that is not supported", s.kind, copies).Hintf("Set it to one copy.")
			return
		}
	}
}

// isSource reports whether a kind of native step can do without an input.
func isSource(kind string) bool {
	return strings.HasSuffix(kind, "_input") || slices.Contains([]string{"generate", "file_list", "sql", "date_dimension", loader.CallKind}, kind)
}

// starves reports whether the step waits for rows that no hop brings. Kettle runs such a step, to no effect.
func (s *step) starves() bool {
	return len(s.emitted) > 0 && len(s.emitted[0].From) == 0 && !isSource(s.emitted[0].Kind)
}

// leaveOut drops a step that starves, with the faults that were found in it.
func (s *step) leaveOut(faultsBefore int) {
	s.file.faults, s.emitted = s.file.faults[:faultsBefore], nil
	if s.flag("truncate") {
		s.unsupportedf("%s has no input, and would only empty its table; that is not supported", s.kind).Hintf("Use a SQL step to empty a table.")
	}
	for _, target := range s.targets {
		target.sources = slices.DeleteFunc(target.sources, func(source *step) bool { return source == s })
	}
}
