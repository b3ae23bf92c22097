package text

import (
	"bytes"
	"unicode"

	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/loader/mask"
)

// The choices of the option formulas.
const (
	checkFormulas  = "check"
	escapeFormulas = "escape"
	keepFormulas   = "keep"
)

const formulaSigns = "=+-@"

// opensInSpreadsheet reports whether a double click gives a file of that name to a spreadsheet.
func opensInSpreadsheet(name string) bool {
	extension := files.Extension(name)
	return extension == ".csv" || extension == ".tsv" || extension == ".xls"
}

// judgeFormula reports whether a spreadsheet would take text for a formula, and whether that
// would compute or call anything: +47 22 33 and @ann do not.
func judgeFormula(value []byte, number *mask.Decimal) (isFormula, acts bool) {
	value = bytes.TrimLeft(value, " \t\r\n")
	if len(value) < 2 || bytes.IndexByte([]byte(formulaSigns), value[0]) < 0 || number.Read(value, '.') || number.Read(value, ',') {
		return false, false
	}
	bracket := bytes.LastIndexByte(value, '(')
	calls := bracket > 0 && bytes.ContainsFunc(value[:bracket], unicode.IsLetter)
	return true, value[0] == '=' || calls || bytes.ContainsAny(value[1:], "|[+*^&=")
}
