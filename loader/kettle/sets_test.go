package kettle_test

import (
	"strings"
	"testing"
)

// yields is expect for lines without spaces around the bars.
func (b bench) yields(text string, want ...string) {
	b.t.Helper()
	b.expect(text, strings.Split(strings.ReplaceAll(strings.Join(want, "\n"), "|", " | "), "\n")...)
}

// tableOf spells the rows of a step's table, each as tag=value parted by |.
func tableOf(outer, inner string, rows ...string) string {
	var text string
	for _, row := range rows {
		text += "<" + inner + ">" + tagged(strings.Split(row, "|")...) + "</" + inner + ">"
	}
	return "<" + outer + ">" + text + "</" + outer + ">"
}

func sortBy(name string, fields ...string) string {
	return step(name, "SortRows", tagged("directory=%%java.io.tmpdir%%", "prefix=out")+tableOf("fields", "field", fields...))
}

// meeting spells a transformation in which the grids a and b go to one step, and that to out.
func meeting(a, b, kind, settings string) string {
	return ktr(a, b, step("it", kind, settings), step("out", "Dummy", ""), hops("a", "it", "out"), hops("b", "it"))
}

var townsOfMixedCase = dataGrid("in", "town:String, n:Integer", "oslo|10", "Bern|9", "|3", "Oslo|", "ålesund|1", "Ålesund|2")

func TestSortRows(t *testing.T) {
	b := newBench(t)
	b.yields(toOut(townsOfMixedCase, sortBy("s", "name=town|ascending=Y|case_sensitive=N", "name=n|ascending=N|case_sensitive=N")),
		"town|n", "NULL|3", "Bern|9", "oslo|10", "Oslo|NULL", "Ålesund|2", "ålesund|1")
	b.yields(toOut(townsOfMixedCase, sortBy("s", "name=town|ascending=Y")), "town|n", "NULL|3", "Bern|9", "Oslo|NULL", "oslo|10", "Ålesund|2", "ålesund|1")
	b.yields(toOut(townsOfMixedCase, step("s", "SortRows", tagged("unique_rows=Y")+tableOf("fields", "field", "name=town|ascending=N|case_sensitive=N"))),
		"town|n", "ålesund|1", "oslo|10", "Bern|9", "NULL|3")
	refused(t, toOut(townsOfMixedCase, sortBy("s", "name=town|collator_enabled=Y")), "collator_enabled")
}

func TestSortedMergeAndAppend(t *testing.T) {
	a, b := dataGrid("a", "n:Integer", "2", "10"), dataGrid("b", "n:Integer", "", "9")
	newBench(t).yields(meeting(a, b, "SortedMerge", tableOf("fields", "field", "name=n|ascending=Y")), "n", "NULL", "2", "9", "10")
	newBench(t).yields(meeting(a, dataGrid("b", "other:Integer", "9"), "Append", tagged("head_name=b", "tail_name=a")), "other", "9", "2", "10")
}

func TestUniqueRows(t *testing.T) {
	b, in := newBench(t), dataGrid("in", "k:String, n:Integer", "a|1", "A|2", "b|3", "a|4")
	b.yields(toOut(in, step("u", "Unique", tagged("count_rows=Y", "count_field=n")+tableOf("fields", "field", "name=k|case_insensitive=Y"))),
		"k|n|n_1", "a|1|2", "b|3|1", "a|4|1")
	b.yields(toOut(in, step("u", "Unique", tableOf("fields", "field", "name=k|case_insensitive=N"))), "k|n", "a|1", "A|2", "b|3", "a|4")
	byHash := step("u", "UniqueRowsByHashSet", tagged("reject_duplicate_row=Y", "error_description=twice")+tableOf("fields", "field", "name=k"))
	b.yields(toOut(in, byHash), "k|n", "a|1", "A|2", "b|3")
	b.yields(ktr(in, byHash, step("out", "Dummy", ""), hops("in", "u", "out"),
		tableOf("step_error_handling", "error", "source_step=u|target_step=out|is_enabled=Y|descriptions_valuename=why|fields_valuename=where")),
		"k|n|why|where", "a|4|twice|k")
}

func TestMergeJoin(t *testing.T) {
	a, b := dataGrid("a", "id:Integer, v:String", "|n", "2|b", "10|d"), dataGrid("b", "id:Integer, v:String", "|N", "1|A", "2|B", "2|B2", "9|C")
	for kind, want := range map[string][]string{
		"INNER":       {"NULL|n|NULL|N", "2|b|2|B", "2|b|2|B2"},
		"LEFT OUTER":  {"NULL|n|NULL|N", "2|b|2|B", "2|b|2|B2", "10|d|NULL|NULL"},
		"RIGHT OUTER": {"NULL|n|NULL|N", "NULL|NULL|1|A", "2|b|2|B", "2|b|2|B2", "NULL|NULL|9|C"},
		"FULL OUTER":  {"NULL|n|NULL|N", "NULL|NULL|1|A", "2|b|2|B", "2|b|2|B2", "NULL|NULL|9|C", "10|d|NULL|NULL"},
	} {
		newBench(t).yields(meeting(a, b, "MergeJoin", tagged("join_type="+kind, "step1=a", "step2=b", "keys_1=<key>id</key>", "keys_2=<key>id</key>")),
			append([]string{"id|v|id_1|v_1"}, want...)...)
	}
	newBench(t).yields(meeting(dataGrid("a", "x:Integer", "1"), dataGrid("b", "y:Integer"), "MergeJoin", tagged("join_type=FULL OUTER", "step1=a", "step2=b")), "x|y", "1|NULL")
	newBench(t).yields(meeting(dataGrid("a", "x:Integer", "1", "2"), dataGrid("b", "y:String, z:Integer", "01|1", "2|3"), "MergeJoin",
		tagged("join_type=INNER", "step1=a", "step2=b", "keys_1=<key>x</key><key>x</key>", "keys_2=<key>y</key><key>z</key>")), "x|y|z", "1|01|1")
}

func TestAFieldSortedWithoutCaseIsJoinedAndGroupedSo(t *testing.T) {
	sorted := sortBy("a", "name=town|ascending=Y|case_sensitive=N")
	newBench(t).yields(meeting(townsOfMixedCase+hops("in", "a")+sorted, dataGrid("b", "name:String", "OSLO"), "MergeJoin",
		tagged("join_type=INNER", "step1=a", "step2=b", "keys_1=<key>town</key>", "keys_2=<key>name</key>")),
		"town|n|name", "oslo|10|OSLO", "Oslo|NULL|OSLO")
	newBench(t).yields(toOut(townsOfMixedCase, sorted, step("r", "SelectValues", tableOf("fields", "field", "name=town|rename=place")),
		step("g", "GroupBy", tableOf("group", "field", "name=place")+tableOf("fields", "field", "aggregate=n|type=COUNT_ANY"))),
		"place|n", "NULL|1", "Bern|1", "oslo|2", "ålesund|2")
}

func TestMultiwayMergeJoin(t *testing.T) {
	for kind, want := range map[string][]string{
		"INNER":      {"id|id_1|key", "2|2|2"},
		"FULL OUTER": {"id|id_1|key", "NULL|1|1", "2|2|2", "3|NULL|NULL"},
	} {
		newBench(t).yields(ktr(dataGrid("a", "id:Integer", "2", "3"), dataGrid("b", "id:Integer", "1", "2"), dataGrid("c", "key:Integer", "1", "2"),
			step("it", "MultiwayMergeJoin", tagged("join_type="+kind, "step0=a", "step1=b", "step2=c", "number_input=3", "keys=<key>id</key><key>id</key><key>key</key>")),
			step("out", "Dummy", ""), hops("c", "it", "out"), hops("b", "it"), hops("a", "it")), want...)
	}
}

func TestJoinRows(t *testing.T) {
	a, b := dataGrid("a", "x:Integer", "1", "2"), dataGrid("b", "y:Integer", "2", "3")
	newBench(t).yields(meeting(a, b, "JoinRows", tagged("main=b", "compare=<condition><function>=</function></condition>")), "y|x", "2|1", "2|2", "3|1", "3|2")
	newBench(t).yields(meeting(a, b, "JoinRows", tableOf("compare", "condition", "leftvalue=x|function=&lt;|rightvalue=y")), "x|y", "1|2", "1|3", "2|3")
}

func TestStreamLookup(t *testing.T) {
	newBench(t).yields(meeting(dataGrid("a", "code:String, name:String", "1|x", "|y", "7|z"), dataGrid("b", "id:Integer, name:String, n:Integer", "1|old|1", "1|new|2", "|none|3"),
		"StreamLookup", tagged("from=b", "preserve_memory=Y", "lookup="+tagged("key="+tagged("name=code", "field=id"),
			"value="+tagged("name=name", "rename=name", "default=?", "type=String"), "value="+tagged("name=n", "rename=count", "default=n/a", "type=Integer")))),
		"code|name|name_1|count", "1|x|new|2", "NULL|y|none|3", "7|z|?|NULL")
}

var salesInRuns = dataGrid("in", "k:String, n:Integer, v:String", "a||", "a|1|x", "a|2|y", "b||", "a|5|z")

func aggregates(kinds ...string) string {
	rows := make([]string, len(kinds))
	for i, kind := range kinds {
		kind, subject, _ := strings.Cut(kind, " ")
		rows[i] = "aggregate=" + strings.ToLower(kind) + "|type=" + kind + "|subject=" + subject
	}
	return tableOf("group", "field", "name=k") + tableOf("fields", "field", rows...)
}

func TestGroupBy(t *testing.T) {
	b := newBench(t)
	b.yields(toOut(salesInRuns, step("g", "GroupBy", aggregates("SUM n", "AVERAGE n", "MIN n", "MAX v", "COUNT_ALL n", "COUNT_ANY", "COUNT_DISTINCT v", "MEDIAN n", "STD_DEV n"))),
		"k|sum|average|min|max|count_all|count_any|count_distinct|median|std_dev", "a|3|1|1|y|2|3|2|1.5|0.5", "b|NULL|NULL|NULL|NULL|0|1|NULL|NULL|NULL", "a|5|5|5|z|1|1|1|5|0")
	b.yields(toOut(salesInRuns, step("g", "MemoryGroupBy", aggregates("FIRST v", "FIRST_INCL_NULL v", "LAST v", "CONCAT_COMMA n", "CONCAT_STRING v|valuefield=-", "PERCENTILE_NEAREST_RANK n|valuefield=40"))),
		"k|first|first_incl_null|last|concat_comma|concat_string|percentile_nearest_rank", "a|x|NULL|z|1, 2, 5|x-y-z|2", "b|NULL|NULL|NULL|NULL|NULL|NULL")
	b.yields(toOut(salesInRuns, step("g", "GroupBy", tagged("all_rows=Y", "add_linenr=Y", "linenr_fieldname=line")+aggregates("SUM n", "CUM_SUM n", "CUM_AVG n"))),
		"k|n|v|sum|cum_sum|cum_avg|line", "a|NULL|NULL|3|NULL|NULL|1", "a|1|x|3|1|1|2", "a|2|y|3|3|1.5|3", "b|NULL|NULL|NULL|NULL|NULL|1", "a|5|z|5|5|5|1")
	refused(t, toOut(salesInRuns, step("g", "GroupBy", aggregates("PERCENTILE n|valuefield=90"))), "PERCENTILE")
}

func TestGroupByWithoutRows(t *testing.T) {
	b, none, count := newBench(t), dataGrid("in", "k:String"), tableOf("fields", "field", "aggregate=n|type=COUNT_ANY")
	b.yields(toOut(none, step("g", "GroupBy", tagged("give_back_row=N")+count)), "n")
	b.yields(toOut(none, step("g", "GroupBy", count)), "n", "0")
	b.yields(toOut(none, step("g", "GroupBy", tagged("give_back_row=Y")+aggregates("COUNT_ANY"))), "k|count_any", "NULL|0")
}

func TestAnalyticQuery(t *testing.T) {
	newBench(t).yields(toOut(salesInRuns, step("g", "AnalyticQuery", aggregates("LAG n|valuefield=1", "LEAD v|valuefield=2"))),
		"k|n|v|lag|lead", "a|NULL|NULL|NULL|y", "a|1|x|NULL|NULL", "a|2|y|1|NULL", "b|NULL|NULL|NULL|NULL", "a|5|z|NULL|NULL")
}

func TestNormaliser(t *testing.T) {
	newBench(t).yields(toOut(dataGrid("in", "q1:Integer, id:Integer, q2:Integer, note1:String", "10|1|20|x"), step("n", "Normaliser", tagged("typefield=quarter")+
		tableOf("fields", "field", "name=q1|value=Q1|norm=sales", "name=note1|value=Q1|norm=note", "name=q2|value=Q2|norm=sales"))),
		"id|quarter|sales|note", "1|Q1|10|x", "1|Q2|20|NULL")
}

func TestDenormaliser(t *testing.T) {
	in := dataGrid("in", "other:String, key:Integer, id:Integer, value:String", "p|1|7|5", "q|2|7|31.01.2024", "r|1|7|6", "s|1|8|4", "t|1|8|", "u|3|8|N/A")
	newBench(t).yields(toOut(in, step("d", "Denormaliser", tagged("key_field=key")+tableOf("group", "field", "name=id")+tableOf("fields", "field",
		"field_name=value|key_value=1|target_name=value|target_type=String|target_aggregation_type=-",
		"field_name=value|key_value=1|target_name=sum|target_type=Integer|target_aggregation_type=SUM",
		"field_name=value|key_value=1|target_name=count|target_type=Integer|target_aggregation_type=COUNT_ALL",
		"field_name=value|key_value=1|target_name=all|target_type=String|target_aggregation_type=CONCAT_COMMA",
		"field_name=value|key_value=2|target_name=day|target_type=Date|target_format=dd.MM.yyyy",
		"field_name=value|key_value=3|target_name=note|target_type=String|target_null_string=n/a"))),
		"other|id|value|sum|count|all|day|note", "r|7|6|11|2|5,6|2024-01-31 00:00:00|NULL", "u|8|NULL|4|2|4|NULL|NULL")
}

func TestStepsThatPickRowsByTheirPlace(t *testing.T) {
	b, some, none := newBench(t), dataGrid("in", "n:Integer", "5", "6", "7", ""), dataGrid("in", "n:Integer")
	b.yields(toOut(some, step("s", "BlockingStep", tagged("pass_all_rows=N", "cache_size=5000"))), "n", "NULL")
	b.yields(toOut(none, step("s", "BlockingStep", "")), "n")
	b.yields(toOut(some, step("s", "BlockingStep", tagged("pass_all_rows=Y"))), "n", "5", "6", "7", "NULL")
	b.yields(toOut(some, step("s", "DetectEmptyStream", "")), "n")
	b.yields(toOut(none, step("s", "DetectEmptyStream", "")), "n", "NULL")
	b.yields(toOut(some, step("s", "DetectLastRow", tagged("resultfieldname=last"))), "n|last", "5|0", "6|0", "7|0", "NULL|1")
	b.yields(toOut(some, step("s", "SampleRows", tagged("linesrange=1,3..9", "linenumfield=line"))), "n|line", "5|1", "7|3", "NULL|4")
	b.yields(toOut(some, step("s", "SampleRows", tagged("linesrange=2"))), "n", "6")
}

func TestMergeRows(t *testing.T) {
	const fields = "id:Integer, v:String, note:String"
	newBench(t).yields(meeting(dataGrid("a", fields, "||old", "1|x|old", "2|y|old", "2|y|old", "10|z|old"), dataGrid("b", fields, "||new", "2|Y|new", "9|w|new", "10|z|new"),
		"MergeRows", tagged("keys=<key>id</key>", "values=<value>v</value>", "flag_field=flag", "reference=a", "compare=b")),
		"id|v|note|flag", "NULL|NULL|new|identical", "1|x|old|deleted", "2|Y|new|changed", "2|y|old|deleted", "9|w|new|new", "10|z|new|identical")
}

// The rows are those that java.util.Random draws.
func TestReservoirSampling(t *testing.T) {
	b, in := newBench(t), dataGrid("in", "n:Integer", strings.Fields("0 1 2 3 4 5 6 7 8 9 10 11")...)
	sampled := func(size string) string {
		return toOut(in, step("s", "ReservoirSampling", tagged("reservoir_sampling="+tagged("sample_size="+size, "seed=1"))))
	}
	b.yields(sampled("3"), "n", "3", "5", "10")
	b.yields(sampled("-1"), "n")
}
