package kettle_test

import "testing"

func TestReplaceInString(t *testing.T) {
	for _, c := range [][3]string{
		{"A.a.", "replace_string=a.;replace_by_string=-", "--"},
		{"A.a.", "replace_string=a.;case_sensitive=yes", "A."},
		{"SÃO são", "replace_string=ão;replace_by_string=ao", "SÃO sao"},
		{"Éé Aa", "replace_string=[aé];use_regex=yes;replace_by_string=_", "É_ __"},
		{"Éé", "replace_string=é;is_unicode=yes;replace_by_string=e", "ee"},
		{"caf café", "replace_string=caf;whole_word=yes;replace_by_string=x", "x café"},
		{"Lee, Al", `replace_string=(.*), (.*);use_regex=yes;replace_by_string=$2 \$ $1`, "Al $ Lee"},
		{"aa", "replace_string=a;set_empty_string=Y;replace_by_string=b", "NULL"},
		{"a-b", "replace_string=-;replace_field_by_string=s", "aa-bb"},
	} {
		expectBothWays(t, typedRows("s String", c[0]), "ReplaceString", fieldsOf("in_stream_name=s;"+c[1]), "s", c[2])
	}
	expectBothWays(t, typedRows("s String", "a"), "ReplaceString", fieldsOf("in_stream_name=s;replace_string=a;replace_by_string=b",
		"in_stream_name=s;replace_string=b;replace_by_string=c", "in_stream_name=s;out_stream_name=t;replace_string=c;replace_by_string=d"), "s | t", "c | d")
}

func TestStringOperationsReadTheRowAsItArrived(t *testing.T) {
	expectBothWays(t, typedRows("s String", "\ta 1 "), "StringOperations", fieldsOf(
		"in_stream_name=s;lower_upper=lower", "in_stream_name=s;trim_type=both;lower_upper=upper;remove_special_characters=espace;init_cap=N;mask_xml=None",
		"in_stream_name=s;out_stream_name=digits;digits=only", "in_stream_name=s;out_stream_name=padded;trim_type=both;padding_type=left;pad_char=0;pad_len=5",
		"in_stream_name=s;out_stream_name=long;trim_type=both;padding_type=right;pad_char=0;pad_len=2;init_cap=yes"),
		"s | digits | padded | long", "A1 | 1 | 00a 1 | A 1")
}

func TestStringCut(t *testing.T) {
	expectBothWays(t, typedRows("s String", "abcdef", "a"), "StringCut", fieldsOf("in_stream_name=s;cut_from=1;cut_to=3",
		"in_stream_name=s;out_stream_name=end;cut_from=0;cut_to=-2", "in_stream_name=s;out_stream_name=inner;cut_from=-1;cut_to=-3"),
		"s | end | inner", "bc | ef | de", "NULL | a | NULL")
}

func TestConcatFields(t *testing.T) {
	rows := typedRows("a String|n Number|k Integer", `x-"y|1|1`, "|2.55|2", " z|3|3")
	settings := xmlOf("", `separator=-;enclosure="`) + fieldsOf("name=a;trim_type=left;length=2;nullif=?", "name=n;format=0.00")
	expectBothWays(t, rows, "ConcatFields", settings+xmlOf("ConcatFields", "targetFieldName=a;removeSelectedFields=Y"),
		"k | a", `1 | "x-""y"-1.00`, "2 | ?-2.55", "3 | z -3.00")
	expectBothWays(t, typedRows("a String|n Number|b Boolean", "x|1|Y"), "ConcatFields",
		fieldsOf("name=a", "name=n", "name=b")+xmlOf("file", "fast_dump=Y")+xmlOf("ConcatFields", "targetFieldName=c"), "a | n | b | c", "x | 1 | 1 | x1.0true")
}

func TestSplitFields(t *testing.T) {
	expectBothWays(t, typedRows("k Integer|s String|z String", "1| a ,2,extra|z", "2|b|z"), "FieldSplitter",
		xmlOf("", "splitfield=s;delimiter=,")+fieldsOf("name=s;trimtype=both", "name=n;type=Integer;ifnull=0"), "k | s | n | z", "1 | a | 2 | z", "2 | b | 0 | z")
	expectBothWays(t, typedRows("s String", `"a,b",c`), "FieldSplitter", xmlOf("", `splitfield=s;delimiter=,;enclosure="`)+fieldsOf("name=x", "name=y", "name=z"),
		"x | y | z", `"a,b" | c | NULL`)
	expectBothWays(t, typedRows("s String", "b=2&ab=3&a=1"), "FieldSplitter", xmlOf("", "splitfield=s;delimiter=&")+fieldsOf("name=a;id=a=;idrem=Y", "name=b;id=b="),
		"a | b", "1 | b=2")
}

func TestSplitFieldToRows(t *testing.T) {
	rows := typedRows("s String", "a. b", "c")
	expectBothWays(t, rows, "SplitFieldToRows3", xmlOf("", "splitfield=s;delimiter=.;newfield=s;rownum=Y;rownum_field=n;resetrownumber=N"),
		"s | s_1 | n", "a. b | a | 1", "a. b |  b | 2", "c | c | 3")
	expectBothWays(t, rows, "SplitFieldToRows3", xmlOf("", `splitfield=s;delimiter=\.\s*;delimiter_is_regex=Y;newfield=w;rownum=Y;rownum_field=n;resetrownumber=Y`),
		"s | w | n", "a. b | a | 1", "a. b | b | 2", "c | c | 1")
}

func TestRegexEvaluation(t *testing.T) {
	expectBothWays(t, typedRows("s String", "Rice (1.5 KG)", "Rice (1.5 kg) extra", ""), "RegexEval",
		xmlOf("", `script=(.+)\(([0-9.]+)( kg|)\);matcher=s;resultfieldname=ok;allowcapturegroups=Y;replacefields=Y;caseinsensitive=Y`)+
			fieldsOf("name=s;trimtype=both", "name=n;type=Number;format=#.#", "name=unit;trimtype=both;ifnull=n/a"),
		"s | ok | n | unit", "Rice | 1 | 1.5 | KG", "Rice (1.5 kg) extra | 0 | NULL | n/a", "NULL | 0 | NULL | n/a")
	expectBothWays(t, typedRows("n Integer", "12"), "RegexEval", xmlOf("", `script=\d \d # two;matcher=n;resultfieldname=ok;comment=Y`), "n | ok", "12 | 1")
}
