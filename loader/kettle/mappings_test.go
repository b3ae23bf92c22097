package kettle_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ladle-etl/ladle/loader/kettle"
)

// withMapping is a bench that has the transformation sub/inner.ktr.
func withMapping(t *testing.T, parts ...string) bench {
	b := newBench(t)
	b.Write(t, "sub/inner.ktr", ktr(parts...))
	inner, err := kettle.Transformation(filepath.Join(b.Dir, "sub/inner.ktr"), []byte(b.Read(t, "sub/inner.ktr")))
	must(t, err)
	converted, err := inner.YAML()
	must(t, err)
	must(t, os.WriteFile(inner.File, converted, 0o600))
	return b
}

func passage(settings string, renames ...string) string {
	for i := 0; i < len(renames); i += 2 {
		settings += tagged("connector=" + tagged("parent="+renames[i], "child="+renames[i+1]))
	}
	return "<mapping>" + settings + "</mapping>"
}

func TestMappingRenamesFieldsAndPassesParameters(t *testing.T) {
	b := withMapping(t, step("in", "MappingInput", "<fields><field><name>word</name></field><select_unspecified>Y</select_unspecified></fields>"),
		step("add", "GetVariable", tableOf("fields", "field", "name=greeting|type=String|variable=${HELLO} ${FOLDER}")),
		step("back", "MappingOutput", ""), hops("in", "add", "back"))
	in := dataGrid("in", "z:Integer, name:String, a:Integer", "1|Ann|2")
	for _, kind := range []string{"Mapping", "SimpleMapping"} {
		b.yields(toOut(in+tagged("info="+tableOf("parameters", "parameter", "name=FOLDER|default_value=sub")),
			step("m", kind, tagged("filename=${Internal.Entry.Current.Directory}/${FOLDER}/inner.ktr", "mappings="+tagged(
				"input="+passage(tagged("rename_on_output=Y"), "name", "word"), "output="+passage("", "greeting", "z", "gone", "other"),
				"parameters="+tagged("variablemapping="+tagged("variable=HELLO", "input=Hi"), "inherit_all_vars=Y"))))),
			"name|a|z|z_1", "Ann|2|1|Hi sub")
	}
	b.yields(toOut(in+tagged("info="+tableOf("parameters", "parameter", "name=FOLDER|default_value=old", "name=HELLO|default_value=Ho")),
		step("m", "Mapping", tagged("trans_name=inner", "directory_path=/sub")+tableOf("input", "connector", "field=name|mapping=word")+tableOf("output", "connector", "field=said|mapping=greeting"))),
		"word|a|z|said", "Ann|2|1|Ho old")
}

func TestAMappingThatInheritsTakesItsCallersValuesForItsParameters(t *testing.T) {
	declaring := func(value string) string {
		return tagged("info=" + tableOf("parameters", "parameter", "name=WHO|default_value="+value))
	}
	b := withMapping(t, declaring("inner"), step("get", "GetVariable", tableOf("fields", "field", "name=who|type=String|variable=${WHO}")),
		step("back", "MappingOutput", ""), hops("get", "back"))
	for inherits, want := range map[string]string{"Y": "outer", "N": "inner"} {
		b.yields(toOut(step("m", "Mapping", tagged("filename=sub/inner.ktr", "mappings="+tagged("parameters="+tagged("inherit_all_vars="+inherits))))+declaring("outer")), "who", want)
	}
}

func TestMappingWithSeveralInputsAndOutputs(t *testing.T) {
	b := withMapping(t, step("one", "MappingInput", ""), step("two", "MappingInput", ""), step("first", "MappingOutput", ""), step("second", "MappingOutput", ""),
		hops("one", "first"), hops("two", "second"))
	b.yields(ktr(dataGrid("a", "x:Integer", "1"), dataGrid("b", "y:Integer", "2"), step("out", "Dummy", ""), step("other", "Dummy", ""),
		step("m", "Mapping", tagged("filename=sub/inner.ktr", "mappings="+tagged(
			"input="+passage(tagged("input_step=a", "output_step=two"), "x", "w")+passage(tagged("input_step=b", "output_step=one")),
			"output="+passage(tagged("input_step=first", "output_step=other"))+passage(tagged("input_step=second", "output_step=out"))))),
		hops("a", "m", "other"), hops("b", "m", "out")), "w", "1")
}

func TestRowsGoToTheResultAndComeFromIt(t *testing.T) {
	b := newBench(t)
	text := ktr(dataGrid("a", "n:Integer", "1"), dataGrid("b", "n:Integer", "2"), step("keep", "RowsToResult", ""), step("keep too", "RowsToResult", ""),
		step("out", "Dummy", ""), hops("a", "keep", "out"), hops("b", "keep too"))
	b.yields(text, "n", "1")
	b.Settings.Rows = b.MustRun(t, b.pipeline(text)).Rows
	b.yields(toOut(step("in", "RowsFromResult", declared("n:String", "stale:String")), sortBy("s", "name=n|ascending=N")), "n", "2", "1")
}

func TestBlockUntilStepsFinish(t *testing.T) {
	d := onDatabase(t, "sqlite", "create table seen (n integer)")
	waiting := func(name string) string {
		return ktr(step("one", "RowGenerator", tagged("limit=1")+declared("least:Integer|nullif=0")),
			step("block", "BlockUntilStepsFinish", tableOf("steps", "step", "name="+name+"|CopyNr=0")),
			step("count", "TableInput", tagged("connection=dw", "sql=select count(*) as n from seen where n > ?", "lookup=block")), step("out", "Dummy", ""),
			step("many", "RowGenerator", tagged("limit=20000")+declared("n:Integer|nullif=1")), step("write", "TableOutput", tagged("connection=dw", "table=seen")),
			hops("one", "block", "count", "out"), hops("many", "write"))
	}
	d.yields(waiting("write"), "n", "20000")
	d.fails(waiting("count"), "cannot end before")
	refused(t, waiting("nobody"), "no such step")
}
