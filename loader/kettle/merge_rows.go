package kettle

import (
	"slices"
	"strconv"

	"github.com/ladle-etl/ladle/loader"
)

// mergeRows flags the new rows by looking them up among the old, and adds the old ones that have gone.
// Rows that share a key are paired in their order, as Kettle does.
func mergeRows(s *step) {
	const nth, paired, same = "diff_nth", "diff_paired", "diff_same"
	keys, values, flag := s.textsAt("keys/key"), s.textsAt("values/value"), s.text("flag_field")
	links := s.readInOrder(s.text("reference"), s.text("compare"))
	if links == nil {
		return
	}
	var key loader.Pairs
	var by []string
	for i, name := range keys {
		key, by = append(key, loader.Pair{Key: "key_" + strconv.Itoa(i+1), Value: s.keyPart(name)}), append(by, s.sortTerm(name, s.collationOf(name).descending))
	}
	for i, link := range links {
		links[i] = s.emitFrom([]string{link}, "group", options{"key", key, "fields", loader.Pairs{{Key: nth, Value: "row_number()"}}, "keep_rows", true, "adjacent", true})
	}
	find := func(rows, among, result string, names []string) string {
		names = append(slices.Clone(names), nth)
		return s.emitFrom([]string{rows, among}, "lookup", options{"key", keyPairs(names, names, s.keyPart), "fields", loader.Pairs{{Key: result, Value: nth}}, "match_nulls", true})
	}
	before, after := links[0], links[1]
	find(find(after, before, paired, keys), before, same, slices.Concat(keys, values))
	present := s.emit("compute", options{"fields", loader.Pairs{
		{Key: literally(flag), Value: "case when " + paired + " is null then 'new' when " + same + " is null then 'changed' else 'identical' end"},
	}})
	find(before, after, paired, keys)
	s.emit("filter", options{"where", paired + " is null"})
	gone := s.emit("compute", options{"fields", loader.Pairs{{Key: same, Value: paired}, {Key: literally(flag), Value: "'deleted'"}}})
	s.emitFrom([]string{present, gone}, "sort", options{"by", append(by, nth)})
	s.emit("select", options{"drop", []string{nth, paired, same}})
	s.fields.set(flag, fieldOfKind("String"))
}
