package kettle

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ladle-etl/ladle/loader"
)

var (
	declaration  = regexp.MustCompile(`^\s*<\?xml[^>]*>`)
	encodingName = regexp.MustCompile(`encoding\s*=\s*["']([^"']+)`)
	// Kettle writes control characters, which XML forbids, and spells a character above U+FFFF as two.
	references = regexp.MustCompile(`(?s)<!\[CDATA\[.*?\]\]>|(&#x?[0-9A-Fa-f]{1,6};)+`)
)

// standIn plus its code takes the place of a control character while the XML is parsed.
const standIn = 0x10FF00

func withoutMark(text []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), text) // what it cannot read, it replaces
	return decoded
}

// wellFormed gives the text of a Kettle file as UTF-8 that an XML parser takes, on the same lines.
func wellFormed(file string, text []byte) ([]byte, error) {
	unmarked := withoutMark(text)
	declared := declaration.Find(unmarked)
	body := append(bytes.Repeat([]byte("\n"), bytes.Count(declared, []byte("\n"))), unmarked[len(declared):]...)
	// A mark says more than the declaration, and so does a declaration of UTF-16 that can be read as it is.
	if name := encodingName.FindSubmatch(declared); name != nil && bytes.Equal(unmarked, text) && !bytes.HasPrefix(bytes.ToUpper(name[1]), []byte("UTF")) {
		charset, err := htmlindex.Get(string(name[1]))
		if err == nil {
			body, err = charset.NewDecoder().Bytes(body)
		}
		if err != nil {
			return nil, loader.Invalidf("the encoding %s cannot be read", loader.Show(string(name[1]))).At(loader.Place{File: file, Line: 1})
		}
	}
	for line, text := range bytes.Split(body, []byte("\n")) {
		if !utf8.Valid(text) {
			return nil, loader.Invalidf("this line is not UTF-8").At(loader.Place{File: file, Line: int64(line + 1)}).
				Hintf(`Save the file as UTF-8, or name its encoding in its first line, as in encoding="windows-1252".`)
		}
	}
	return bytes.Map(hideControl, references.ReplaceAllFunc(body, respellReferences)), nil
}

func hideControl(r rune) rune {
	if r < ' ' && r != '\t' && r != '\n' && r != '\r' {
		return standIn + r
	}
	return r
}

func showControls(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= standIn && r < standIn+' ' {
			return r - standIn
		}
		return r
	}, text)
}

func respellReferences(written []byte) (respelled []byte) {
	if written[0] != '&' {
		return written
	}
	var units []uint16
	for reference := range strings.SplitSeq(string(written[2:len(written)-1]), ";&#") {
		digits, isHex := strings.CutPrefix(reference, "x")
		base := 10
		if isHex {
			base = 16
		}
		code, err := strconv.ParseInt(digits, base, 32)
		if err != nil {
			return written
		} else if code > 0xFFFF {
			units = utf16.AppendRune(units, rune(code))
		} else {
			units = append(units, uint16(code))
		}
	}
	for _, r := range utf16.Decode(units) {
		respelled = append(strconv.AppendInt(append(respelled, "&#"...), int64(hideControl(r)), 10), ';')
	}
	return respelled
}
