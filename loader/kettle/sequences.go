package kettle

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

func addSequence(s *step) {
	field := literally(s.text("valuename"))
	s.addInteger(s.text("valuename"))
	s.ignore("connection", "schema", "seqname", "use_counter", "counter_name", "start_at", "increment_by", "max_value")
	if s.flag("use_database") {
		s.emit("table_sequence", options{"connection", s.connection("connection"), "sequence", s.inSchema("schema", "seqname"), "field", field})
		return
	}
	number := func(path string) string { return strings.TrimSpace(s.setting(path)) }
	start, by, end := number("start_at"), number("increment_by"), number("max_value")
	// In Kettle, steps that share a counter take its numbers in whatever order they run. Here they take turns.
	sharers := slices.DeleteFunc(slices.Clone(s.trans.steps), func(other *step) bool {
		return other.kind != s.kind || other.flag("use_database") || counterName(other) != counterName(s)
	})
	if len(sharers) > 1 {
		first, step := s.number("start_at", 0), s.number("increment_by", 0)
		if strings.Contains(start+by, "$") {
			s.unsupportedf("%s: a counter that several steps share cannot start or count by a variable", s.kind)
		}
		start, by = strconv.Itoa(first+step*slices.Index(sharers, s)), strconv.Itoa(step*len(sharers))
	}
	const usualEnd = "999999999"
	s.emit("sequence", options{"field", field, "start", unless(start, "1"), "step", unless(by, "1"), "end", unless(end, usualEnd)})
}

func counterName(s *step) string { return cmp.Or(s.text("counter_name"), s.text("valuename")) }
