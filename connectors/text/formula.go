package text

import "github.com/ladle-etl/ladle/connectors/files"

// The choices of the option formulas.
const (
	checkFormulas  = "check"
	escapeFormulas = "escape"
	keepFormulas   = "keep"
)

// opensInSpreadsheet reports whether a double click gives a file of that name to a spreadsheet.
func opensInSpreadsheet(name string) bool {
	extension := files.Extension(name)
	return extension == ".csv" || extension == ".tsv" || extension == ".xls"
}
