package kettle_test

import "testing"

func TestFuzzyMatchTakesTheFirstOfTheNearest(t *testing.T) {
	names := func(called, field string, rows ...string) string {
		var lines string
		for i, name := range rows {
			lines += entryTags("line", entryTags("item", name, "item", string(rune('1'+i))))
		}
		fields := entryTags("field", entryTags("name", field, "type", "String"), "field", entryTags("name", "id", "type", "Integer"))
		return step(called, "DataGrid", entryTags("fields", fields, "data", lines))
	}
	matching := func(algorithm, least, most string) string {
		return ktr(names("rows", "name", "MARHTA", "zzz", "", "Oslo"), names("known", "title", "Marta", "Martha", "oslo", "OSLO"),
			step("near", "FuzzyMatch", entryTags("from", "known", "lookupfield", "title", "mainstreamfield", "name", "outputmatchfield", "match",
				"outputvaluefield", "measure", "closervalue", "Y", "minimalValue", least, "maximalValue", most, "algorithm", algorithm,
				"lookup", entryTags("value", entryTags("name", "id", "rename", "known_id")))),
			step("out", "Dummy", ""), hops("rows", "near", "out"), hops("known", "near"))
	}
	const header, none, blank = "name | id | match | measure | known_id", "zzz | 2 | NULL | NULL | NULL", "NULL | 3 | NULL | NULL | NULL"
	newBench(t).expect(matching("levenshtein", "0", "2"), header, "MARHTA | 1 | Marta | 1 | 1", none, blank, "Oslo | 4 | oslo | 0 | 3")
	newBench(t).expect(matching("jarowinkler", ".99", "1"), header, "MARHTA | 1 | NULL | NULL | NULL", none, blank, "Oslo | 4 | oslo | 1 | 3")
	refused(t, matching("metaphone", "0", "1"), "metaphone")
}
