package kettle

import (
	"maps"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

func sortingSteps() []stepType {
	return []stepType{
		{[]string{"SortRows"}, "Sort rows", sortRows},
		{[]string{"SortedMerge"}, "Sorted merge", sortedMerge},
		{[]string{"Unique"}, "Unique rows", uniqueRows},
		{[]string{"UniqueRowsByHashSet"}, "Unique rows (HashSet)", uniqueRowsByHash},
	}
}

// collation is how a field is compared. In Kettle it stays with the field, from the step that set it.
type collation struct{ noCase, descending bool }

// collationOf follows a field that leaves the step back to where it was last sorted.
func (s *step) collationOf(name string) collation {
	seen := map[*step]bool{}
	var follow func(*step, string) (collation, bool)
	follow = func(at *step, name string) (found collation, set bool) {
		if seen[at] || at.kind == "TableInput" || at.kind == "Mapping" {
			return found, false
		}
		seen[at] = true
		var own *element
		for _, e := range slices.Concat(at.all("fields/meta"), at.all("fields/field")) {
			if at.kind == "SelectValues" && strings.EqualFold(e.text("rename"), name) {
				name = e.text("name")
			} else if (at.kind == "SortRows" || at.kind == "Unique") && strings.EqualFold(e.text("name"), name) {
				own = e
			}
		}
		if own != nil && at.kind == "SortRows" {
			return collation{noCase: !own.flagOr("case_sensitive", true), descending: !own.flag("ascending")}, true
		}
		for i := 0; i < len(at.sources) && !set; i++ {
			found, set = follow(at.sources[i], name)
		}
		if own != nil {
			found.noCase, set = own.flagOr("case_insensitive", true), true
		}
		return found, set
	}
	found, _ := follow(s, name)
	return found
}

// keyPart spells a field that leaves the step for a native key, to be compared as Kettle would.
func (s *step) keyPart(name string) string {
	if field, _ := s.fields.get(name); s.collationOf(name).noCase && (field.kind == "" || field.kind == "String") {
		return literally(name) + " collate nocase"
	}
	return literally(name)
}

// textsAt gives the texts at a path that are not empty.
func (e *element) textsAt(path string) (texts []string) {
	for _, found := range e.all(path) {
		if text := found.own(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func spellEach(names []string, spell func(string) string) []string {
	spelt := make([]string, len(names))
	for i, name := range names {
		spelt[i] = spell(name)
	}
	return spelt
}

// sortTerm spells a field for a native sort, with NULL as the lowest.
func (s *step) sortTerm(name string, descending bool) string {
	if descending {
		return s.keyPart(name) + " desc nulls last"
	}
	return s.keyPart(name) + " nulls first"
}

// emitSort orders rows by the step's table of fields. It gives their key.
func (s *step) emitSort() (key []string) {
	var by []string
	for _, e := range s.all("fields/field") {
		key, by = append(key, s.keyPart(e.text("name"))), append(by, s.sortTerm(e.text("name"), !e.flag("ascending")))
	}
	if len(by) > 0 {
		s.emit("sort", options{"by", by})
	}
	return key
}

func sortRows(s *step) {
	s.ignore("directory", "prefix", "sort_size", "free_memory", "compress", "compress_variable", "fields/field/presorted", "fields/field/collator_strength")
	if key := s.emitSort(); s.flag("unique_rows") && len(key) == 0 {
		s.emit("limit", options{"rows", 1})
	} else if s.flag("unique_rows") {
		s.emit("unique", options{"key", key, "adjacent", true})
	}
}

func sortedMerge(s *step) { s.emitSort() }

func uniqueRows(s *step) {
	count := s.text("count_field")
	if !s.flag("count_rows") {
		count = ""
	}
	s.ignore("fields/field/case_insensitive") // keyPart reads it
	names := s.textsAt("fields/field/name")
	s.emit("unique", options{"key", spellEach(names, s.keyPart), "count", literally(count), "adjacent", true})
	s.rejectRepeats(names, count, "UNR001")
	if count != "" {
		s.fields.set(count, fieldOfKind("Integer"))
	}
}

func uniqueRowsByHash(s *step) {
	s.ignore("store_values")
	names := s.textsAt("fields/field/name")
	s.emit("unique", options{"key", spellEach(names, literally)})
	s.rejectRepeats(names, "", "UNRH001")
}

func fieldOfKind(kind string) knownField { return knownField{kind: kind, length: -1, precision: -1} }

// rejectRepeats sends the repeats of the native step that was just emitted down the error hop.
func (s *step) rejectRepeats(key []string, count, code string) {
	handling, description, main := s.errorHandling(), s.text("error_description"), s.input
	if !s.flag("reject_duplicate_row") || handling == nil {
		return
	}
	if s.errorLimit(handling) != "100%" {
		s.unsupportedf("%s: a limit on the number of rejected repeats is not supported", s.kind)
	}
	s.input, s.errorFields = []string{main[0] + ".repeats"}, maps.Clone(s.fields)
	if count != "" {
		s.emit("select", options{"drop", []string{literally(count)}})
	}
	var added loader.Pairs
	for _, field := range [][3]string{
		{"nr_valuename", "1", "Integer"}, {"descriptions_valuename", sqlSetting(description), "String"},
		{"fields_valuename", sqlText(strings.Join(key, ",")), "String"}, {"codes_valuename", sqlText(code), "String"},
	} {
		if name := withVariables(handling.text(field[0])); name != "" {
			added = append(added, loader.Pair{Key: name, Value: field[1]})
			s.errorFields.set(name, fieldOfKind(field[2]))
		}
	}
	if len(added) > 0 {
		s.emit("compute", options{"fields", added})
	}
	s.errorTarget = s.trans.byName[strings.ToLower(handling.text("target_step"))]
	s.route(s.errorTarget.name, s.input[0])
	s.input = main
}
