package kettle_test

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAllThatIsNotSupportedIsListed(t *testing.T) {
	refused(t, ktr(step("a", "SapInput", ""), step("b", "Dummy", "<novel><mode>fast</mode><off>N</off></novel>"), hops("a", "b")),
		"step a, test.ktr line 2: the step type SapInput is not supported", `step b, test.ktr line 3: Dummy: the setting novel/mode is "fast"`)
	refused(t, ktr(step("a", "Dummy", ""), step("b", "Dummy", ""), hops("a", "b", "a")), "form a loop")
}

func TestInputsAreMergedByPosition(t *testing.T) {
	newBench(t).expect(ktr(dataGrid("a", "x:String, y:String", "1|2"), dataGrid("b", "y:String, z:String", "3|4"), step("out", "Dummy", ""),
		hops("a", "out"), hops("b", "out")), "x | y", "1 | 2", "3 | 4")
}

func TestStepsThatGetNoRowsAreLeftOut(t *testing.T) {
	newBench(t).expect(ktr(dataGrid("a", "x:String", "1"), step("idle", "Dummy", "<novel>Y</novel>"), step("after", "Dummy", ""), step("out", "Dummy", ""),
		hops("a", "out"), hops("idle", "after", "out")), "x", "1")
	b := newBench(t)
	b.MustRun(t, b.pipeline(ktr(step("idle", "Dummy", ""))))
}

func TestRowsAreDealtOrCopied(t *testing.T) {
	for distribute, want := range map[string][]string{"Y": {"x", "1", "3"}, "N": {"x", "1", "2", "3"}} {
		newBench(t).expect(ktr(dataGrid("a", "x:String", "1", "2", "3"), step("fork", "Dummy", tagged("distribute="+distribute)),
			step("out", "Dummy", ""), step("other", "Dummy", ""), hops("a", "fork", "out"), hops("fork", "other")), want...)
	}
}

func TestCopiesAreRefusedWhereTheyChangeTheResult(t *testing.T) {
	newBench(t).expect(toOut(dataGrid("a", "x:String", "1", "2"), step("b", "Dummy", "<copies>3</copies>")), "x", "1", "2")
	refused(t, toOut(step("a", "RowGenerator", "<limit>1</limit><copies>${N}</copies>")), "RowGenerator runs as ${N} copies")
	refused(t, toOut(dataGrid("a", "x:String", "1"), step("b", "Dummy", "<distribute>N</distribute>"), step("c", "Dummy", "<copies>2</copies>")),
		"each of which gets every row")
}

func TestErrorHops(t *testing.T) {
	reading := func(handling ...string) string {
		return ktr(step("in", "CsvInput", tagged("filename=in.csv", "separator=;", "header=Y")+declared("n:Integer", "word:String")),
			step("good", "Dummy", ""), step("out", "Dummy", ""), hops("in", "good"), hops("in", "out"),
			"<step_error_handling><error>"+tagged(append(handling, "source_step=in", "target_step=out", "is_enabled=Y")...)+"</error></step_error_handling>")
	}
	b := newBench(t)
	b.Write(t, "in.csv", "n;word\n1;a\n"+strings.Repeat("x;b\n", 2)+"2;c\n")
	b.expect(reading("nr_valuename=errors", "fields_valuename=error_field", "max_errors=0"), "n | word | errors | error_field", "x | b | 1 | n", "x | b | 1 | n")
	b.Refuse(t, b.pipeline(reading("max_errors=1")), "2 rows are bad")
	b.Refuse(t, b.pipeline(reading("max_pct_errors=25")), "25%")
	b.Refuse(t, b.pipeline(reading("max_errors=1", "max_pct_errors=75")), "max_errors is 1")
	b.Refuse(t, b.pipeline(reading("max_errors=2", "max_pct_errors=25")), "25%")
	b.MustRun(t, b.pipeline(reading("max_errors=2", "max_pct_errors=75")))
	b.Write(t, "in.csv", "n;word\n"+strings.Repeat("x;b\n", 50))
	b.MustRun(t, b.pipeline(reading()))
}

func TestPathsAndVariables(t *testing.T) {
	b := newBench(t)
	b.Write(t, "data/test.csv", "x\n1\n")
	b.Params = map[string]string{"DIR": `data\`, "URL": "file://" + filepath.ToSlash(b.Dir), "NESTED": "${DIR}", "EMPTY": ""}
	for _, path := range []string{
		`${Internal.Entry.Current.Directory}\data\test.csv`, "${Internal.Transformation.Filename.Directory}/%%DIR%%${Internal.Transformation.Name}.csv",
		"${URL}/data/t$[65,73]t.csv", "${NESTED}/test.csv", "${EMPTY}/test.csv",
	} {
		b.expect(ktr("<info><parameters><parameter>"+tagged("name=EMPTY", "default_value=${LATER}")+"</parameter><parameter>"+
			tagged("name=LATER", "default_value=data")+"</parameter></parameters></info>",
			step("in", "CsvInput", tagged("filename="+path, "separator=;", "header=Y")+declared("x:String")), step("out", "Dummy", ""), hops("in", "out")), "x", "1")
	}
	b.Refuse(t, b.pipeline(toOut(step("in", "CsvInput", tagged("filename=${LOST}data/test.csv", "separator=;")+declared("x:String")))), "${LOST} is not set")
	refused(t, toOut(step("in", "CsvInput", tagged("filename=sftp://me:secret@host/x.csv")+declared("x:String"))), "starts with sftp:// is not")
}

func TestEmptyTextIsNull(t *testing.T) {
	newBench(t).Expect(t, `{compatibility: kettle, steps: [{generate: {fields: {a: "trim(' ')", b: "' '"}}}, {collect: }]}`, "a | b", "NULL |  ")
}
