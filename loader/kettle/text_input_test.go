package kettle_test

import (
	"bytes"
	"compress/gzip"
	"path/filepath"
	"strings"
	"testing"
)

func TestRecordedFaultsWithFilesAreLeftBehind(t *testing.T) { replayAll(t, "better/m*") }

func fileTable(settings ...string) string { return "<file>" + tagged(settings...) + "</file>" }

// textIn spells a Text file input of values parted by semicolons.
func textIn(settings ...string) string {
	return step("in", "TextFileInput", strings.Join(settings, "")+tagged("separator=;", `enclosure="`))
}

func TestCsvInputFindsColumnsByItsHeader(t *testing.T) {
	b := newBench(t)
	b.Write(t, "a.csv", "spare,price,id,Name\nx,\"1.234,5\",1, Al \n,,,\n\nx,2,2,Total\ny\n")
	b.expect(toOut(step("in", "CsvInput", tagged("filename=a.csv", "separator=,", `enclosure="`, "header=Y", "rownum_field=n")+
		declared("id:Integer|format=#", "price:Number|format=#,##0.###|decimal=,|group=.", "Name:String|trim_type=left", "other:String"))),
		"id | price | Name | other | n", "1 | 1234.5 | Al  | x | 1", "NULL | NULL | NULL | NULL | 2", "2 | 2 | Total | x | 3", "NULL | NULL | NULL | y | 4")
}

func TestGzipCsvInputTakesNamesFromRows(t *testing.T) {
	b := newBench(t)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write([]byte("1\t$5.50\n"))
	must(t, packer.Close())
	b.Write(t, "a.gz", packed.String())
	b.expect(toOut(dataGrid("names", "f:String", "a.gz"), step("in", "ParallelGzipCsvInput",
		tagged("filename_field=f", "include_filename=Y", "separator=$[09]")+declared("id:Integer", "price:BigNumber|format=¤#.00|currency=$"))),
		"id | price | f", "1 | 5.50 | "+filepath.Join(b.Dir, "a.gz"))
}

func TestTextFileInputCleansValues(t *testing.T) {
	b := newBench(t)
	b.Write(t, "a.txt", "Report\n\nregion;n;note\nNorth;N/A ;  \n;2;\"-\"\nSouth;;x\nend\n")
	b.expect(toOut(textIn(fileTable("name=a.txt"), tagged("header=Y", "nr_headerlines=2", "footer=Y"),
		declared("region:String|repeat=Y", "n:Integer|nullif=n/a|ifnull=0", "note:String|nullif=-"))),
		"region | n | note", "North | 0 | NULL", "North | 2 | NULL", "South | 0 | x")
	b.expect(toOut(textIn(fileTable("name=a.txt"), tagged("noempty=N", "limit=5"), declared("a:String|nullif=-", "b:String|nullif=-", "c:String|nullif=-"))),
		"a | b | c", "Report | NULL | NULL", "NULL | NULL | NULL", "region | n | note", "North | N/A  |   ", "NULL | 2 | NULL")
	b.Write(t, "b.txt", "x\n\n")
	b.expect(toOut(textIn(fileTable("name=b.txt"), tagged("noempty=N"), declared("a:String"))), "a", "x", "NULL")
}

func TestTextFileInputFiltersLines(t *testing.T) {
	b := newBench(t)
	b.Write(t, "a.txt", "#a;b\n#\"x\"\"\";\"y\" z\n1;k\n2;drop\n3;k\"\"\nEND\n\"4;k\n")
	filter := func(settings ...string) string { return "<filter>" + tagged(settings...) + "</filter>" }
	fields := declared("a:Integer", "b:String")
	b.expect(toOut(textIn(fileTable("name=a.txt"), tagged("header=Y"), fields, "<filters>", filter("filter_string=Base64: Iw==", "filter_position=0"),
		filter("filter_string=K", "filter_position=2", "filter_is_positive=Y"), filter("filter_string=END", "filter_is_last_line=Y"), "</filters>")),
		"a | b", "1 | k", `3 | k""`)
	b.Write(t, "old.txt", "1;k\n2;drop\n")
	b.expect(toOut(textIn(fileTable("name=old.txt"), fields, tagged("filter=Y", "filter_string=drop", "filter_position=-1"))), "a | b", "1 | k")
}

func TestTextFileInputFindsFiles(t *testing.T) {
	b := newBench(t)
	for name, text := range map[string]string{"in/a.txt": "1\n2\n", "in/deep/b.txt": "3\n", "in/skip.txt": "4\n", "c.dat": "5\n", "empty.dat": ""} {
		b.Write(t, name, text)
	}
	table := fileTable("name=in", `filemask=.*\.txt`, "exclude_filemask=skip.*", "include_subfolders=Y", "name=c.dat", "name=empty.dat", "name=gone.dat")
	b.expect(toOut(textIn(table, declared("a:Integer"), tagged("rownum=Y", "rownum_field=n", "rownumByFile=Y", "shortFileFieldName=short", "extensionFieldName=ext"))),
		"a | n | short | ext", "1 | 1 | a.txt | txt", "2 | 2 | a.txt | txt", "3 | 1 | b.txt | txt", "5 | 1 | c.dat | dat")
	b.expect(toOut(step("names", "GetFileNames", fileTable("name=in", "filemask=a.*")),
		textIn(declared("a:Integer"), tagged("accept_filenames=Y", "accept_field=filename", "accept_stepname=names"))), "a", "1", "2")
	b.Refuse(t, b.pipeline(toOut(textIn(fileTable("name=gone.dat", "file_required=Y"), declared("a:Integer")))), "there is no file")
}

func TestTextFileInputHandlesErrors(t *testing.T) {
	b := newBench(t)
	b.Write(t, "a.txt", "1;3 gennaio 2024;1,5\nx;4 gennaio 2024;y\n3;ieri;2\n")
	input := func(settings ...string) string {
		return toOut(textIn(fileTable("name=a.txt"), tagged(append(settings, "date_format_locale=it_IT")...),
			declared("a:Integer", "day:Date|format=d MMMM yyyy", "n:Number|format=#.#|decimal=,")))
	}
	first := "1 | 2024-01-03 00:00:00 | 1.5"
	b.Refuse(t, b.pipeline(input()), "line 2", `"x"`)
	b.expect(input("error_ignored=Y", "error_line_skipped=Y"), "a | day | n", first)
	b.expect(input("error_ignored=Y"), "a | day | n", first, "NULL | 2024-01-04 00:00:00 | NULL", "3 | NULL | 2")
	refused(t, input("error_ignored=Y", "error_count_field=errors", "line_wrapped=Y"), "error_count_field", "line_wrapped")
}

func TestFixedWidths(t *testing.T) {
	b := newBench(t)
	b.Write(t, "a.txt", "\nid name\n01 Åse  rest\n02 Bo\n")
	b.expect(toOut(textIn(fileTable("name=a.txt", "type=Fixed"), tagged("header=Y"),
		declared("name:String|position=3|length=5", "id:Integer|position=0|length=2"))), "name | id", "Åse   | 1", "Bo | 2")
	b.Write(t, "b.txt", "01Al 02Bo ")
	b.expect(toOut(step("in", "FixedInput", tagged("filename=b.txt", "line_width=5")+declared("id:Integer|width=2", "name:String|width=3|trim_type=right"))),
		"id | name", "1 | Al", "2 | Bo")
}
