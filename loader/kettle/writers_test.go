package kettle_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func (b bench) expectFile(text, name, want string) {
	b.t.Helper()
	b.MustRun(b.t, b.pipeline(text))
	if got := b.Read(b.t, name); got != want {
		b.t.Errorf("%s is\n%q, want\n%q", name, got, want)
	}
}

func textOut(settings string) string {
	return step("write", "TextFileOutput", settings+tagged("separator=;", `enclosure="`, "enclosure_fix_disabled=N"))
}

func TestTextFileOutputPassesRowsOnUnchanged(t *testing.T) {
	b := newBench(t)
	text := toOut(dataGrid("in", "a:String, n:Number, ok:Boolean", " =x |1|Y", "b||N"),
		textOut(fileTable("name=new/a", "extention=csv", "split=Y")+tagged("format=DOS")+declared("a:String|trim_type=both", "n:Number|nullif=?", "ok:Boolean")))
	b.expectFile(text, "new/a_0.csv", "=x;1.0;Y\r\nb;?;N\r\n")
	b.expect(text, "a | n | ok", " =x  | 1 | 1", "b | NULL | 0")
}

func TestTextFileOutputNamesFiles(t *testing.T) {
	b := newBench(t)
	b.Settings.Clock = time.Date(2024, 1, 31, 9, 30, 5, 0, time.Local)
	rows := dataGrid("in", "f:String, a:String", "x|1;", "y|2", "x|3")
	b.expectFile(toOut(rows, textOut(fileTable("name=a", "extention=txt", "add_date=Y", "add_time=Y")+tagged("enclosure_fix_disabled=Y"))),
		"a_20240131_093005.txt", "x;1;\ny;2\nx;3\n")
	b.expectFile(toOut(rows, textOut(fileTable("extention=txt", "SpecifyFormat=Y", "date_time_format=-HH")+
		tagged("fileNameInField=Y", "fileNameField=f", "header=Y")+declared("a:String"))), "x-09.txt", "a\n\"1;\"\n3\n")
}

func TestHeaderWaitsForTheFirstRow(t *testing.T) {
	newBench(t).expectFile(toOut(dataGrid("in", "a:String"), textOut(fileTable("name=a.txt")+tagged("header=Y"))), "a.txt", "")
}

func TestLazyNumbersAreNotRoundedByTheirMask(t *testing.T) {
	b := newBench(t)
	b.Write(t, "a.csv", "1.25\n")
	for lazy, want := range map[string]string{"Y": "1.25\n", "N": "1.2\n"} {
		b.expectFile(toOut(step("in", "CsvInput", tagged("filename=a.csv", "separator=;", "lazy_conversion="+lazy)+declared("n:Number|format=#.#")),
			textOut(fileTable("name=b.txt"))), "b.txt", want)
	}
}

func TestWorkbooks(t *testing.T) {
	b := newBench(t)
	rows := dataGrid("in", "x:String, code:Integer, day:Date|format=yyyy-MM-dd, n:Number, note:String",
		"x|7|2024-01-31|1.5| a ", "x|8||2|", "||||", "x|9|||")
	b.MustRun(t, b.pipeline(toOut(rows, step("write", "TypeExitExcelWriterStep", tagged("header=Y", "startingCell=A1")+
		fileTable("name=a", "extention=xlsx", "sheetname=Data")+declared("x:String", "code:Integer|title=Code", "day:Date|format=dd/MM/yyyy", "n:Number", "note:String")))))
	read := func(settings string, fields ...string) string {
		return toOut(step("in", "ExcelInput", settings+fileTable("name=a.xlsx")+declared(fields...)))
	}
	sheet := "<sheets><sheet>" + tagged("name=Data", "startcol=1") + "</sheet></sheets>"
	b.expect(read(sheet+tagged("header=Y", "stoponempty=Y", "sheetfield=sheet", "sheetrownumfield=line"),
		"code:String", "day:String|repeat=Y", "n:Number", "note:String|trim_type=both"), "code | day | n | note | sheet | line",
		"7.0 | 2024/01/31 00:00:00.000 | 1.5 | a | Data | 2", "8.0 | 2024/01/31 00:00:00.000 | 2 | NULL | Data | 3")
	b.expect(read("<sheets><sheet>"+tagged("startrow=9")+"</sheet></sheets>", "x:String"), "x")
	b.expect(read(sheet, "code:String|format=#"), "code", "Code", "7", "8", "9")
	b.expect(read(tagged("header=Y", "limit=1", "filefield=file"), "x:String", "code:Integer", "day:Date"),
		"x | code | day | file", "x | 7 | 2024-01-31 00:00:00 | "+filepath.Join(b.Dir, "a.xlsx"))
}

func TestXMLFiles(t *testing.T) {
	b := newBench(t)
	b.MustRun(t, b.pipeline(toOut(dataGrid("in", "id:Integer, name:String, n:Number", "1| Al |2", "2||"), step("write", "XMLOutput",
		fileTable("name=a", "extention=xml", "omit_null_values=Y")+declared("id:Integer|content_type=Attribute|element=key", "name:String|element=who", "n:Number|nullif=-")))))
	fields := declared("id:Integer|xpath=key|element_type=attribut", "name:None|xpath=who", "n:String|xpath=n")
	b.expect(toOut(step("in", "getXMLData", fileTable("name=a.xml")+tagged("loopxpath=/Rows/Row", "rownum=Y", "rownum_field=nr")+fields)),
		"id | name | n | nr", "1 |  Al  | 2.0 | 1", "2 | NULL | - | 2")
	b.expect(toOut(dataGrid("in", "x:String", "&lt;a>&lt;b>1&lt;/b>&lt;b>2&lt;/b>&lt;/a>"),
		step("parse", "getXMLData", tagged("IsInFields=Y", "XmlField=x", "loopxpath=/a/b", "limit=1")+declared("b:Integer|xpath=."))),
		"x | b", "<a><b>1</b><b>2</b></a> | 1")
}

func TestJSONFiles(t *testing.T) {
	b := newBench(t)
	b.MustRun(t, b.pipeline(toOut(dataGrid("in", "id:Integer, n:Number", "1|1.25", "2|"), step("write", "JsonOutput",
		fileTable("name=a", "extention=js")+tagged("operation_type=writetofile", "jsonBloc=data", "nrRowsInBloc=0")+declared("id:|element=key", "n:")))))
	b.expect(toOut(step("in", "JsonInput", fileTable("name=a.js")+declared("id:Integer|path=$.data[*].key", "n:Number|path=$.data[*].n"))),
		"id | n", "1 | 1.25", "2 | NULL")
	b.expect(toOut(dataGrid("in", "k:Integer, f:String", "7|a.js", "|a.js"),
		step("parse", "JsonInput", tagged("IsInFields=Y", "IsAFile=Y", "valueField=f")+declared("id:Integer|path=$.data[*].key"))),
		"k | f | id", "7 | a.js | 1", "7 | a.js | 2", "NULL | a.js | 1", "NULL | a.js | 2")
	b.expect(toOut(dataGrid("in", "k:Integer, j:String", `7|{"a": [{"t": "x"}, {"t": "y"}]}`),
		step("parse", "JsonInput", tagged("IsInFields=Y", "valueField=j", "removeSourceField=Y")+declared("t:String|path=$..t"))), "k | t", "7 | x", "7 | y")
}

func TestSerializedRows(t *testing.T) {
	b := newBench(t)
	b.MustRun(t, b.pipeline(toOut(dataGrid("in", "id:Integer, the price:BigNumber, at:Date", "1|1.25|2024/01/31 09:30:00.250", "2||"),
		step("write", "CubeOutput", fileTable("name=a.cube")))))
	read := toOut(step("in", "CubeInput", fileTable("name=a.cube")+tagged("limit=1")))
	b.expect(read, "id | the price | at", "1 | 1.25 | 2024-01-31 09:30:00.25")
	b.Write(t, "a.cube", "\x1f\x8b\x08\x00 as Kettle wrote it")
	b.Refuse(t, b.pipeline(read), "Kettle serialized")
}

func TestListsOfFiles(t *testing.T) {
	b := newBench(t)
	b.Write(t, "in/a.txt", "abc")
	b.Write(t, "in/sub/b.txt", "")
	pick := func(names ...string) string {
		return step("pick", "SelectValues", "<fields><field><name>"+strings.Join(names, "</name></field><field><name>")+"</name></field></fields>")
	}
	in := filepath.Join(b.Dir, "in")
	b.expect(toOut(step("list", "GetFileNames", fileTable("name=in", "filemask=.*")+tagged("rownum=Y", "rownum_field=n")),
		pick("short_filename", "path", "type", "size", "extension", "n")),
		"short_filename | path | type | size | extension | n", "a.txt | "+in+" | file | 3 | txt | 1", "sub | "+in+" | folder | NULL | NULL | 2")
	b.expect(toOut(step("list", "GetSubFolders", fileTable("name=in")), pick("folderName", "childrens")), "folderName | childrens", filepath.Join(in, "sub")+" | 1")
}

func TestPropertyInput(t *testing.T) {
	b := newBench(t)
	b.Write(t, "a.properties", "# note\na=old\nb : caf\xe9 \\\n  \\u20ac\na=${x}\nc=\n")
	b.expect(toOut(step("in", "PropertyInput", fileTable("name=a.properties")+declared("v:String|column=value", "k:String|column=key"))),
		"v | k", "${x} | a", "café € | b", "NULL | c")
}
