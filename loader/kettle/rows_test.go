package kettle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/kettle"
)

// xmlOf spells "name=a;type=b" as elements within a tag, once for each row.
func xmlOf(tag string, rows ...string) (xml string) {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", "¦", ";").Replace
	for _, row := range rows {
		var inner string
		for setting := range strings.SplitSeq(row, ";") {
			name, value, _ := strings.Cut(setting, "=")
			inner += fmt.Sprintf("<%s>%s</%[1]s>", name, escape(value))
		}
		if tag != "" {
			inner = "<" + tag + ">" + inner + "</" + tag + ">"
		}
		xml += inner
	}
	return xml
}

func fieldsOf(rows ...string) string { return "<fields>" + xmlOf("field", rows...) + "</fields>" }

// typedRows spells a Data grid named in. Its header is "name Type|name Type".
func typedRows(header string, rows ...string) string {
	var fields []string
	for field := range strings.SplitSeq(header, "|") {
		name, kind, _ := strings.Cut(field, " ")
		fields = append(fields, "name="+name+";type="+kind)
	}
	data := ""
	for _, row := range rows {
		data += xmlOf("line", "item="+strings.ReplaceAll(strings.ReplaceAll(row, ";", "¦"), "|", ";item="))
	}
	return step("in", "DataGrid", fieldsOf(fields...)+"<data>"+data+"</data>")
}

// expectBothWays runs a step on rows whose fields the file declares, and again as if they came from a query.
func expectBothWays(t *testing.T, rows, kind, settings string, want ...string) {
	t.Helper()
	expectFlow(t, rows, step("it", kind, settings)+step("out", "Dummy", "")+hops("in", "it", "out"), want...)
}

func expectFlow(t *testing.T, rows, rest string, want ...string) {
	t.Helper()
	b := newBench(t)
	b.expect(ktr(rows, rest), want...)
	source, err := kettle.Transformation("test.ktr", []byte(ktr(rows)))
	must(t, err)
	doc, err := kettle.Transformation("test.ktr", []byte(ktr(step("in", "RowGenerator", "<limit>1</limit>"), rest)))
	must(t, err)
	doc.Steps = slices.Concat(source.Steps, doc.Steps[1:], []loader.StepDocument{{Kind: "collect", From: []string{"out"}}})
	converted, err := doc.YAML()
	must(t, err)
	t.Logf("%s", converted)
	b.Expect(t, string(converted), want...)
}

func TestSelectValuesPicksRemovesAndRenames(t *testing.T) {
	rows := typedRows("z String|a Integer|c String|b String", "z|1|c|b")
	expectBothWays(t, rows, "SelectValues", "<fields>"+xmlOf("field", "name=c;rename=a", "name=a;rename=c", "name=A;rename=again", "name=b")+
		xmlOf("remove", "name=b")+xmlOf("meta", "name=again;rename=text;type=String;conversion_mask=000")+"</fields>",
		"a | c | text", "c | 1 | 001")
	expectBothWays(t, rows, "SelectValues", "<fields>"+xmlOf("field", "name=c")+"<select_unspecified>Y</select_unspecified>"+xmlOf("remove", "name=a")+"</fields>",
		"c | b | z", "c | b | z")
}

func TestSelectValuesConverts(t *testing.T) {
	for _, c := range [][4]string{
		{"Number", "-2.5", "type=Integer", "-2"},
		{"BigNumber", "2.9", "type=Integer", "2"},
		{"Number", "1", "type=String", "1.0"},
		{"Number", "1.255", "type=String;conversion_mask=#.#", "1.3"},
		{"Integer", "12", "type=String", "12"},
		{"Integer", "2", "type=Boolean", "1"},
		{"Boolean", "Y", "type=String", "Y"},
		{"Boolean", "Y", "type=Integer", "1"},
		{"String", "maybe", "type=Boolean", "0"},
		{"String", "007", "type=Integer;conversion_mask=#", "7"},
		{"String", "1.250", "type=Number", "1.25"},
		{"String", "1.234,5", "type=Number;conversion_mask=#,##0.0;decimal_symbol=,;grouping_symbol=.", "1234.5"},
		{"String", "01/02/2024", "type=Date;conversion_mask=dd/MM/yyyy", "2024-02-01 00:00:00"},
		{"String", "2024/02/01 09:30:00.250", "type=Date", "2024-02-01 09:30:00.25"},
		{"Date", "2024/02/01 09:30:00.250", "type=String", "2024/02/01 09:30:00.250"},
		{"Date", "2024/02/01 09:30:00.250", "type=String;conversion_mask=MMMM;date_format_locale=it_IT", "febbraio"},
		{"Date", "2024/02/01 09:30:00.250", "type=Timestamp", "2024-02-01 09:30:00.25"},
		{"Date", "1970/01/01 00:00:01.250", "type=Integer", "1250"},
		{"Integer", "1050", "type=Date", "1970-01-01 00:00:01.05"},
		{"Date", "2024/02/01 09:30:00.000", "type=String;conversion_mask=HH:mm;date_format_timezone=Asia/Tokyo", "18:30"},
	} {
		t.Run(c[0]+" "+c[2], func(t *testing.T) {
			expectBothWays(t, typedRows("n Integer|x "+c[0], "1|"+c[1], "2|"), "SelectValues", "<fields>"+xmlOf("meta", "name=x;"+c[2])+"</fields>", "n | x", "1 | "+c[3], "2 | NULL")
		})
	}
}

func TestFilterRowsComparesAsKettleDoes(t *testing.T) {
	rows := typedRows("id Integer|n Integer|m Number|s String|f Boolean|d Date", "1|7|7.5|007|Y|2024/01/31 00:00:00.000", "2|10|2|a;b|N|2023/01/31 00:00:00.000", "3|||||")
	is := func(settings, constant string) string {
		if constant != "" {
			constant = xmlOf("value", constant)
		}
		return "<condition>" + xmlOf("", settings) + constant + "</condition>"
	}
	all := func(parts ...string) string {
		return "<condition><conditions>" + strings.Join(parts, "") + "</conditions></condition>"
	}
	for _, c := range [][2]string{
		{is("leftvalue=n;function==", "type=Integer;text=7"), "1"},
		{is("leftvalue=n;function==;negated=Y", "type=Integer;text=7"), "2 3"},
		{is("leftvalue=n;function=<>", "type=String;text=7"), "2 3"},
		{is("leftvalue=n;function=<", "type=Number;text=7.4"), "1 3"},
		{is("leftvalue=n;function=>=", "type=String;text=9"), "2"},
		{is("leftvalue=s;function==", "type=Integer;text=7"), ""},
		{is("leftvalue=s;function=>", "type=Integer;text=1"), "2"},
		{is("leftvalue=s;function==", "type=String;isnull=Y"), "3"},
		{is("leftvalue=n;function=<=;rightvalue=m", ""), "1 3"},
		{is("leftvalue=id;function=>;rightvalue=m", ""), "3"},
		{is("leftvalue=f;function==", "type=Boolean;text=N"), "2"},
		{is("leftvalue=id;function==", "type=Boolean;text=Y"), "1"},
		{is("leftvalue=d;function=>", "type=Date;text=2023/06/01 00:00:00.000;mask=dd/MM/yyyy"), "1"},
		{is("leftvalue=s;function=REGEXP", "type=String;text=0|a.b"), "2"},
		{is("leftvalue=s;function=LIKE", "type=String;text=?0%"), "1"},
		{is("leftvalue=s;function=IN LIST", `type=String;text=7¦a\¦b`), "2"},
		{is("leftvalue=m;function=ENDS WITH", "type=String;text=.0"), "2"},
		{is("leftvalue=s;function=CONTAINS;negated=Y", "type=String;text=07"), "2 3"},
		{all(is("leftvalue=n;function=IS NULL", ""), is("operator=OR;leftvalue=id;function==", "type=Integer;text=1"),
			is("operator=AND NOT;leftvalue=s;function=IS NULL", "")), "1"},
		{all(is("leftvalue=n;function=>", "type=Integer;text=8"), is("operator=XOR;leftvalue=id;function=>", "type=Integer;text=1")), "3"},
	} {
		expectFlow(t, rows, step("it", "FilterRows", "<compare>"+c[0]+"</compare>")+step("out", "SelectValues", fieldsOf("name=id"))+hops("in", "it", "out"),
			append([]string{"id"}, strings.Fields(c[1])...)...)
	}
	second := "<compare>" + is("leftvalue=id;function==", "type=Integer;text=2") + "</compare>"
	targets := step("out", "SelectValues", fieldsOf("name=id")) + step("other", "Dummy", "") + hops("in", "it", "out") + hops("it", "other")
	expectFlow(t, rows, step("it", "FilterRows", second+xmlOf("", "send_true_to=other;send_false_to=out"))+targets, "id", "1", "3")
	expectFlow(t, rows, step("it", "FilterRows", second+xmlOf("", "send_true_to=other"))+targets, "id")
}

func TestConstantsKeepTheFieldsThatExist(t *testing.T) {
	expectBothWays(t, typedRows("a String", "old"), "Constant", fieldsOf("name=a;type=String;nullif=it's ${x}", "name=n;type=Number;nullif=1.250",
		"name=d;type=Date;format=dd/MM/yyyy;nullif=01/10/2017", "name=b;type=Boolean;nullif=1", "name=i;type=Integer", "name=j;type=Integer;nullif=-1"),
		"a | a_1 | n | d | b | i | j", "old | it's ${x} | 1.25 | 2017-10-01 00:00:00 | 0 | NULL | -1")
}

func TestGetVariablesMakesARowOrAddsToEach(t *testing.T) {
	b := newBench(t)
	b.Params = map[string]string{"day": "31.01.2024", "my.name": " it's "}
	get := step("out", "GetVariable", fieldsOf("name=d;variable=${day};type=Date;format=dd.MM.yyyy", "name=s;variable=%%my.name%%;trim_type=both", "name=t;variable=(${day})"))
	b.expect(ktr(get), "d | s | t", "2024-01-31 00:00:00 | it's | (31.01.2024)")
	b.expect(ktr(typedRows("n Integer", "1", "2"), get, hops("in", "out")), "n | d | s | t",
		"1 | 2024-01-31 00:00:00 | it's | (31.01.2024)", "2 | 2024-01-31 00:00:00 | it's | (31.01.2024)")
}
