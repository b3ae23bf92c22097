package kettle_test

import (
	"bytes"
	"log/slog"
	"maps"
	"strings"
	"testing"
	"time"
)

func TestValueMapper(t *testing.T) {
	rows := typedRows("k Integer|n Integer", "1|1", "2|2", "3|3", "4|")
	mapping := fieldsOf("source_value=1;target_value=9", "source_value=1;target_value=10", "source_value=2")
	expectBothWays(t, rows, "ValueMapper", xmlOf("", "field_to_use=n")+mapping, "k | n", "1 | 10", "2 | NULL", "3 | 3", "4 | NULL")
	expectBothWays(t, rows, "ValueMapper", xmlOf("", "field_to_use=n;target_field=t;non_match_default=other")+mapping,
		"k | n | t", "1 | 1 | 10", "2 | 2 | NULL", "3 | 3 | other", "4 | NULL | NULL")
	expectBothWays(t, typedRows("k Integer|b Boolean", "1|Y", "2|"), "ValueMapper",
		xmlOf("", "field_to_use=b;target_field=t")+fieldsOf("source_value=Y;target_value=yes", "target_value=unknown"), "k | b | t", "1 | 1 | yes", "2 | NULL | unknown")
}

func TestNumberRange(t *testing.T) {
	rows, head := typedRows("k Integer|n Number", "1|29.9", "2|30", "3|"), xmlOf("", "inputField=n;outputField=r;fallBackValue=?")
	low := "lower_bound=-1.7976931348623157E308;upper_bound=30.0;value=low"
	expectBothWays(t, rows, "NumberRange", head+"<rules>"+xmlOf("rule", low, "lower_bound=30.0;upper_bound=80.0;value=high")+"</rules>",
		"k | n | r", "1 | 29.9 | low", "2 | 30 | high", "3 | NULL | ?")
	expectBothWays(t, rows, "NumberRange", head+"<rules>"+xmlOf("rule", low, "lower_bound=0;upper_bound=80.0;value=high")+"</rules>",
		"k | n | r", "1 | 29.9 | low,high", "2 | 30 | high", "3 | NULL | ?")
}

func TestStepsThatReplaceValues(t *testing.T) {
	rows := typedRows("k Integer|s String|n Integer|d Date", "1|||")
	const header = "k | s | n | d"
	expectBothWays(t, rows, "IfNull", "<selectFields>Y</selectFields>"+fieldsOf("name=s;value=007", "name=n;value=-1", "name=d;value=02.01.1900;mask=dd.MM.yyyy", "name=k;value=5"),
		header, "1 | 007 | -1 | 1900-01-02 00:00:00")
	expectBothWays(t, rows, "IfNull", "<selectValuesType>Y</selectValuesType><valuetypes>"+xmlOf("valuetype", "name=Integer;value=0", "name=String;value=n/a")+"</valuetypes>",
		header, "1 | n/a | 0 | NULL")
	expectBothWays(t, typedRows("k Integer|s String", "1|"), "IfNull", xmlOf("", "replaceAllByValue=n/a"), "k | s", "1 | n/a")
	expectBothWays(t, typedRows("n Integer|s String", "0|0", "1|00"), "NullIf", fieldsOf("name=n;value=00", "name=s;value=00"), "n | s", "NULL | 0", "1 | NULL")
	expectBothWays(t, rows, "SetValueConstant", fieldsOf("name=k", "name=s;value=0", "name=n;value=03", "name=d;value=0001-01-01;mask=yyyy-MM-dd"),
		header, "NULL | 0 | 3 | 0001-01-01 00:00:00")
	expectBothWays(t, rows, "SetValueField", fieldsOf("name=n;replaceby=k"), header, "1 | NULL | 1 | NULL")
}

func TestSystemInfo(t *testing.T) {
	b := newBench(t)
	b.Settings.Clock = time.Date(2024, 3, 13, 9, 30, 0, 0, time.Local)
	for kind, want := range map[string]string{
		"system date (fixed)": "2024-03-13 09:30:00", "yesterday start": "2024-03-12 00:00:00", "today end": "2024-03-13 23:59:59.999",
		"last month end": "2024-02-29 23:59:59.999", "this week start": "2024-03-10 00:00:00", "next week open end": "2024-03-22 23:59:59.999",
		"prev quarter start": "2023-10-01 00:00:00", "start date range": "1900-01-01 00:00:00", "command line argument 2": "NULL", "transformation name": "test",
	} {
		b.expect(ktr(step("out", "SystemInfo", fieldsOf("name=x;type="+kind))), "x", want)
	}
	refused(t, ktr(step("out", "SystemInfo", fieldsOf("name=x;type=jvm free memory"))), "jvm free memory")
}

func TestRandomValuesDifferByRow(t *testing.T) {
	for _, kind := range []string{"random number", "random integer", "random string", "random uuid4"} {
		newBench(t).expect(ktr(typedRows("k Integer", "1", "1"), step("it", "RandomValue", fieldsOf("name=r;type="+kind)),
			step("count", "FieldsChangeSequence", xmlOf("", "resultfieldName=n")+fieldsOf("name=r")), step("out", "SelectValues", fieldsOf("name=n")),
			hops("in", "it", "count", "out")), "n", "1", "1")
	}
}

func TestChecksum(t *testing.T) {
	rows, fields := typedRows("s String|n Integer", "a|"), fieldsOf("name=s", "name=n")
	expectBothWays(t, rows, "CheckSum", fields+xmlOf("", "checksumtype=MD5;resultfieldName=h;resultType=hexadecimal;compatibilityMode=N;oldChecksumBehaviour=N"),
		"s | n | h", "a | NULL | 0cc175b9c0f1b6a831c399e269772661")
	expectBothWays(t, rows, "CheckSum", fields+xmlOf("", "checksumtype=ADLER32;resultfieldName=h"), "s | n | h", "a | NULL | 105185821")
}

func TestCloneRowAndChangingSequence(t *testing.T) {
	rows := typedRows("n Integer", "1", "-1")
	expectBothWays(t, rows, "CloneRow", xmlOf("", "nrcloneinfield=Y;nrclonefield=n;addclonenum=Y;clonenumfield=i"), "n | i", "1 | 0", "1 | 1", "-1 | 0")
	expectBothWays(t, rows, "CloneRow", xmlOf("", "nrclones=1;addcloneflag=Y;cloneflagfield=f"), "n | f", "1 | 0", "1 | 1", "-1 | 0", "-1 | 1")
	expectBothWays(t, typedRows("n Integer", "1", "1", "2"), "FieldsChangeSequence", xmlOf("", "start=0;increment=5;resultfieldName=n")+fieldsOf("name=n"),
		"n | n_1", "1 | 0", "1 | 5", "2 | 0")
}

func TestSwitchCase(t *testing.T) {
	flow := func(settings string, cases ...string) string {
		return step("it", "SwitchCase", xmlOf("", "fieldname=s;"+settings)+"<cases>"+xmlOf("case", cases...)+"</cases>") +
			step("out", "SelectValues", fieldsOf("name=k")) + step("other", "Dummy", "") + hops("in", "it", "out") + hops("it", "other")
	}
	rows := typedRows("k Integer|s String", "1|01", "2|12", "3|", "4|3")
	expectFlow(t, rows, flow("case_value_type=Integer;default_target_step=other", "value=1;target_step=out", "target_step=out", "value=3;target_step=other"), "k", "1", "3")
	expectFlow(t, rows, flow("case_value_type=String;default_target_step=out", "value=12;target_step=other", "value=3;target_step=out"), "k", "1", "3", "4")
	expectFlow(t, rows, flow("use_contains=Y", "value=2;target_step=other", "value=1;target_step=out"), "k", "1")
	expectFlow(t, rows, flow("case_value_type=String", "value=3;target_step=other", "value=3;target_step=out"), "k", "4")
}

func TestValidator(t *testing.T) {
	rows := typedRows("n Integer|s String", "1|ab", "|ab", "11|ab", "2|a", "3|xb", "4|")
	rules := step("it", "Validator", xmlOf("validator_field", "name=n;null_allowed=N;data_type=Integer;max_value=10",
		"name=s;null_allowed=Y;min_length=2", "name=s;null_allowed=Y;regular_expression=a.;error_description=odd"))
	handling := "<step_error_handling>" + xmlOf("error", "source_step=it;target_step=out;is_enabled=Y;descriptions_valuename=why;fields_valuename=at") + "</step_error_handling>"
	expectFlow(t, rows, rules+step("out", "Dummy", "")+hops("in", "it", "out")+handling,
		"n | s | why | at", "NULL | ab | n is NULL | n", "11 | ab | n is above 10 | n", "2 | a | s is shorter than 2 | s", "3 | xb | odd | s")
	b := newBench(t)
	b.Refuse(t, b.pipeline(ktr(rows, rules, hops("in", "it"))), "n is NULL")
}

func TestSetVariablesWritesAsKettleDoes(t *testing.T) {
	b := newBench(t)
	set := step("it", "SetVariable", fieldsOf("field_name=d;variable_name=D;variable_type=ROOT_JOB", "field_name=n;variable_name=N;variable_type=PARENT_JOB;default_value=0"))
	for want, rows := range map[*map[string]string][]string{{"D": "2024/01/31 00:00:00.000", "N": ""}: {"2024/01/31 00:00:00.000|"}, {"N": "0"}: nil} {
		report := b.MustRun(t, b.pipeline(ktr(typedRows("d Date|n Integer", rows...), set, hops("in", "it"))))
		if !maps.Equal(report.Variables, *want) || rows != nil && report.Scopes["D"] != "root" {
			t.Errorf("got %v in %v, want %v", report.Variables, report.Scopes, *want)
		}
	}
}

func TestLogAbortAndDelay(t *testing.T) {
	b, rows := newBench(t), typedRows("n Integer|s String", "1|a", "2|b")
	var log bytes.Buffer
	b.Settings.Log = slog.New(slog.NewTextHandler(&log, nil))
	b.MustRun(t, b.pipeline(ktr(rows, step("it", "WriteToLog", xmlOf("", "loglevel=log_level_basic;logmessage=seen;limitRows=Y;limitRowsNumber=1")+fieldsOf("name=n")), hops("in", "it"))))
	if text := log.String(); !strings.Contains(text, `"seen: n = 1"`) || strings.Contains(text, "n = 2") {
		t.Errorf("logged %s", text)
	}
	b.Refuse(t, b.pipeline(ktr(rows, step("it", "Abort", xmlOf("", "row_threshold=1;message=too many")), hops("in", "it"))), "too many", "n = 2")
	began := time.Now()
	b.expect(ktr(rows, step("out", "Delay", xmlOf("", "timeout=15;scaletime=milliseconds")), hops("in", "out")), "n | s", "1 | a", "2 | b")
	if took := time.Since(began); took < 30*time.Millisecond {
		t.Errorf("two rows took only %v", took)
	}
}
