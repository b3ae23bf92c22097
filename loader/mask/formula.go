package mask

import (
	"bytes"
	"unicode"
)

const formulaSigns = "=+-@"

// JudgeFormula reports whether a spreadsheet would take text for a formula, and whether that
// would compute or call anything: +47 22 33 and @ann do not. Number is scratch.
func JudgeFormula(value []byte, number *Decimal) (isFormula, acts bool) {
	value = bytes.TrimLeft(value, " \t\r\n")
	if len(value) < 2 || bytes.IndexByte([]byte(formulaSigns), value[0]) < 0 || number.Read(value, '.') || number.Read(value, ',') {
		return false, false
	}
	bracket := bytes.LastIndexByte(value, '(')
	calls := bracket > 0 && bytes.ContainsFunc(value[:bracket], unicode.IsLetter)
	return true, value[0] == '=' || calls || bytes.ContainsAny(value[1:], "|[+*^&=")
}
