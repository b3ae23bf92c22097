package text

import (
	"bytes"
	"errors"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

// syntax is how a file marks its fields. An empty mark is none.
type syntax struct {
	separator, quote, escape string
	keepSpaces               bool
}

var markWords = map[string]string{"tab": "\t", `\t`: "\t", "space": " ", "none": ""}

func readSyntax(options *loader.Options) (syntax, error) {
	var faults []error
	mark := func(option string) string {
		text := options.Text(option)
		if word, known := markWords[strings.ToLower(text)]; known {
			return word
		}
		if strings.ContainsAny(text, "\x00\r\n") {
			faults = append(faults, options.Invalidf(option, "%s cannot hold a line break or NUL", option))
		}
		return text
	}
	s := syntax{separator: mark("separator"), quote: mark("quote"), escape: mark("escape")}
	if s.escape == s.quote { // as doubling it, which always holds
		s.escape = ""
	}
	if overlap(s.quote, s.separator) || strings.ContainsAny(s.quote, " \t") {
		faults = append(faults, options.Invalidf("quote", "quote cannot be a part of the separator, or hold it or a space"))
	}
	if overlap(s.escape, s.separator) || overlap(s.escape, s.quote) || strings.ContainsAny(s.escape, " \t") {
		faults = append(faults, options.Invalidf("escape", "escape cannot be a part of the separator or the quote, or hold them or a space"))
	}
	return s, errors.Join(faults...)
}

func overlap(a, b string) bool {
	return a != "" && b != "" && (strings.Contains(a, b) || strings.Contains(b, a))
}

// isSimple reports whether every mark is one byte, and there is no escape.
func (s syntax) isSimple() bool { return len(s.separator) <= 1 && len(s.quote) <= 1 && s.escape == "" }

// firstByte gives NUL, which no text holds, for no mark.
func firstByte(mark string) byte {
	if mark == "" {
		return 0
	}
	return mark[0]
}

func startsWith(text []byte, mark string) bool {
	return mark != "" && len(text) >= len(mark) && text[0] == mark[0] && string(text[:len(mark)]) == mark
}

func holds(text []byte, mark string) bool { return mark != "" && bytes.Contains(text, []byte(mark)) }

// breaksOut reports whether a value without quotes would not be read as one field.
func (s syntax) breaksOut(value []byte) bool {
	return holds(value, s.separator) || holds(value, s.quote) || bytes.ContainsAny(value, "\r\n") || joins(value, s.separator)
}

// joins reports whether the end of a value and a mark after it would show that mark too early, as a| and || do.
func joins(value []byte, mark string) bool {
	for n := 1; n < len(mark); n++ {
		if bytes.HasSuffix(value, []byte(mark[:n])) && strings.HasPrefix(mark, mark[n:]) {
			return true
		}
	}
	return false
}

// appendDoubled appends a value as it stands between quotes.
func (s syntax) appendDoubled(dst, value []byte) []byte {
	for {
		at := bytes.Index(value, []byte(s.quote))
		if at < 0 {
			return append(dst, value...)
		}
		at += len(s.quote)
		dst, value = append(append(dst, value[:at]...), s.quote...), value[at:]
	}
}

// join writes cells as a line.
func (s syntax) join(cells []string) []byte {
	var line []byte
	for i, cell := range cells {
		if i > 0 {
			line = append(line, s.separator...)
		}
		if s.quote != "" && s.breaksOut([]byte(cell)) {
			line = append(s.appendDoubled(append(line, s.quote...), []byte(cell)), s.quote...)
		} else {
			line = append(line, cell...)
		}
	}
	return line
}
