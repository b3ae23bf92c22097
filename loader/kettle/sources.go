package kettle

import (
	"cmp"
	"strings"
)

func sourceSteps() []stepType {
	return []stepType{
		{[]string{"DataGrid"}, "Data grid", dataGrid},
		{[]string{"RowGenerator"}, "Generate rows", rowGenerator},
		{[]string{"CsvInput"}, "CSV file input", csvInput},
		{[]string{"ParallelGzipCsvInput"}, "GZIP CSV input", csvInput},
		{[]string{"TextFileInput", "OldTextFileInput"}, "Text file input", textFileInput},
		{[]string{"FixedInput"}, "Fixed file input", fixedFileInput},
		{[]string{"ExcelInput"}, "Microsoft Excel input", excelInput},
		{[]string{"getXMLData"}, "Get data from XML", xmlInput},
		{[]string{"JsonInput"}, "JSON input", jsonInput},
		{[]string{"PropertyInput"}, "Property input", propertyInput},
		{[]string{"CubeInput"}, "De-serialize from file", cubeInput},
		{[]string{"GetFileNames"}, "Get file names", getFileNames},
		{[]string{"GetSubFolders"}, "Get subfolder names", getSubFolders},
		{[]string{"TextFileOutput", "TextFileOutputLegacy"}, "Text file output", textFileOutput},
		{[]string{"ExcelOutput"}, "Microsoft Excel output", excelOutput},
		{[]string{"TypeExitExcelWriterStep"}, "Microsoft Excel writer", excelWriter},
		{[]string{"XMLOutput"}, "XML output", xmlOutput},
		{[]string{"JsonOutput"}, "JSON output", jsonOutput},
		{[]string{"CubeOutput"}, "Serialize to file", cubeOutput},
	}
}

// readNothing is for a step that takes no rows, though a hop may lead to it.
func (s *step) readNothing() {
	s.input = nil
	clear(s.fields)
}

func cubeInput(s *step) {
	s.readNothing()
	s.ignore("addfilenameresult")
	limit := strings.TrimSpace(s.setting("limit"))
	if limit == "0" {
		limit = ""
	}
	s.emit("parquet_input", options{"path", s.filePath(s.text("file/name")), "limit", limit, "exact_text", true})
}

func dataGrid(s *step) {
	s.readNothing()
	var emptied []bool
	fields := s.declareAll("fields/field", func(e *element) declaredField {
		f := declareRead(e)
		f.nullIf, emptied = e.text("field_null_if"), append(emptied, e.flag("set_empty_string"))
		return f
	})
	var rows [][]string
	for _, line := range s.all("data/line") {
		row := make([]string, len(fields))
		for i, item := range line.all("item") {
			if value := item.own(); i < len(row) && !emptied[i] && strings.TrimSpace(value) != "" {
				row[i] = literally(value)
			}
		}
		rows = append(rows, row)
	}
	s.emitReader(reader{kind: "inline_input", settings: options{"fields", fields.names(), "rows", rows}, fields: fields})
}

func rowGenerator(s *step) {
	s.readNothing()
	s.ignore("interval_in_ms", "row_time_field", "last_time_field") // they count only under never_ending
	rows := cmp.Or(strings.TrimSpace(s.setting("limit")), "0")
	if rows == "1" {
		rows = ""
	}
	s.emit("generate", append(options{"rows", rows}, s.constants("fields/field")...))
}
