// Package mask reads and writes dates and numbers by Java-style masks, such as dd/MM/yyyy and
// #,##0.00. Reading is strict: a value matches the whole mask or is refused, and
// 30 February never rolls over into March.
//
// A mask is compiled once into parts that say what stands where. The words that
// depend on a language are kept apart from them, in locales.txt.
package mask

import (
	"errors"
	"strings"
)

// ErrMismatch says that a value is not written as its mask says.
var ErrMismatch = errors.New("does not match the mask")

// IsNumber reports whether pattern is a mask for numbers and not for dates.
func IsNumber(pattern string) bool {
	if IsBoolean(pattern) {
		return false
	}
	symbols, _ := unquote(pattern)
	for _, s := range symbols {
		if s.isOneOf("yMd") {
			return false
		}
		if s.isOneOf("#0") {
			return true
		}
	}
	return false
}

// IsBoolean reports whether pattern is two words for true and false, such as Y/N or 1/0.
func IsBoolean(pattern string) bool {
	yes, no, _ := strings.Cut(pattern, "/")
	for _, sign := range [...]string{"yy", "YY", "MM", "dd", "HH", "mm", "00", "#", "'"} {
		if strings.Contains(pattern, sign) {
			return false
		}
	}
	return yes != "" && no != "" && !strings.Contains(no, "/") && !strings.EqualFold(yes, no) && strings.Trim(pattern, "yMd/") != ""
}

// Check reports what is wrong with a mask of any sort that is to read values.
func Check(pattern string) error { return check(pattern, (*Locale).DateReader) }

// CheckWriter reports what is wrong with a mask of any sort that is to write values.
func CheckWriter(pattern string) error { return check(pattern, (*Locale).DateWriter) }

func check(pattern string, compileDate func(*Locale, string) (*Date, error)) (err error) {
	switch {
	case IsBoolean(pattern):
	case IsNumber(pattern):
		_, err = (*Locale)(nil).Number(pattern)
	default:
		_, err = compileDate(nil, pattern)
	}
	return err
}

// symbol is one character of a mask. A quoted one stands for itself.
type symbol struct {
	char   rune
	quoted bool
}

func (s symbol) isOneOf(chars string) bool { return !s.quoted && strings.ContainsRune(chars, s.char) }

// unquote resolves apostrophes: a pair encloses literal text, and a doubled one is itself.
func unquote(pattern string) ([]symbol, error) {
	var symbols []symbol
	chars, quoted := []rune(pattern), false
	for i := 0; i < len(chars); i++ {
		switch {
		case chars[i] != '\'':
			symbols = append(symbols, symbol{chars[i], quoted})
		case i+1 < len(chars) && chars[i+1] == '\'':
			symbols = append(symbols, symbol{'\'', true})
			i++
		default:
			quoted = !quoted
		}
	}
	if quoted {
		return symbols, errors.New("an apostrophe is not closed")
	}
	return symbols, nil
}
