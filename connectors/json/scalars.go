package json

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/ladle-etl/ladle/connectors/nested"
	"github.com/ladle-etl/ladle/loader"
)

// plainEnd gives the position of the first quote, backslash, control character or byte beyond ASCII, or one in the last eight bytes.
func plainEnd(data []byte, pos int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; pos+8 <= len(data); pos += 8 {
		w := binary.LittleEndian.Uint64(data[pos:])
		if marks := (w | (w - ' '*ones) | ((w ^ '"'*ones) - ones) | ((w ^ '\\'*ones) - ones)) & highs; marks != 0 {
			return pos + bits.TrailingZeros64(marks)/8
		}
	}
	return pos
}

// text reads the string whose quote is at p.pos. One with escapes is put in room.
func (p *parser) text(room *[]byte) ([]byte, error) {
	data, start := p.data, p.pos+1
	end := plainEnd(data, start)
	if end < len(data) && data[end] == '"' && end-start <= nested.MaxValue {
		p.pos = end + 1
		return data[start:end], nil
	}
	escaped, ascii := false, true
	for ; end < len(data) && data[end] != '"'; end++ {
		switch c := data[end]; {
		case c == '\\':
			escaped, ascii = true, false
			end++
		case c >= utf8.RuneSelf:
			ascii = false
		case c == '\n' || c == '\r':
			return nil, p.fail(loader.Errorf("the line ends inside the text %s", nested.Excerpt(data[start:])).
				Hintf(`A closing quote may be missing. A line break in text is written \n.`))
		case c < ' ':
			return nil, p.fail(loader.Errorf("the text %s holds the control character U+%04X", nested.Excerpt(data[start:]), c).Hintf(`JSON has it as \u%04x.`, c))
		}
	}
	if end >= len(data) {
		return nil, nested.ErrShort
	}
	text := data[start:end]
	if len(text) > nested.MaxValue {
		return nil, p.fail(nested.TooLong())
	}
	if p.pos = end + 1; ascii {
		return text, nil
	}
	fault := p.window.CheckText(text)
	if fault == nil && escaped {
		text, fault = unescape((*room)[:0], text)
		*room = text
	}
	if fault != nil {
		return nil, p.fail(fault)
	}
	return text, nil
}

func unescape(dst, text []byte) ([]byte, *loader.Error) {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	for at := 0; at < len(text); at++ {
		if text[at] != '\\' {
			dst = append(dst, text[at])
			continue
		}
		if i := strings.IndexByte(letters, text[at+1]); i >= 0 {
			dst, at = append(dst, meanings[i]), at+1
			continue
		}
		c, size := codeUnit(text[at:]), len(`\u0000`)
		if utf16.IsSurrogate(c) {
			if c, size = utf16.DecodeRune(c, codeUnit(text[at+size:])), 2*size; c == utf8.RuneError {
				return nil, loader.Errorf("the escape at %s is half of a character", nested.Excerpt(text[at:])).Hintf("The text may have been cut at a length.")
			}
		}
		if c < 0 {
			return nil, loader.Errorf("%s starts with no escape that JSON has", nested.Excerpt(text[at:])).Hintf("A backslash in text is written twice.")
		} else if c == 0 {
			return nil, loader.Errorf("the text %s holds a NUL character", nested.Excerpt(text)).Hintf("Remove it in the source.")
		}
		dst, at = utf8.AppendRune(dst, c), at+size-1
	}
	return dst, nil
}

// codeUnit reads \u and four digits, or gives -1.
func codeUnit(text []byte) rune {
	if len(text) < 6 || string(text[:2]) != `\u` {
		return -1
	}
	unit, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	if err != nil {
		return -1
	}
	return rune(unit)
}

// word reads a number, true, false or null.
func (p *parser) word() error {
	data, end := p.data, p.pos
	for end < len(data) && (data[end]-'0' <= 9 || (data[end]|0x20)-'a' <= 'z'-'a' || data[end] == '.' || data[end] == '-' || data[end] == '+') {
		end++
	}
	if end == len(data) && !p.window.Final {
		return nested.ErrShort
	}
	word := data[p.pos:end]
	switch {
	case isNumber(word):
		p.item.Kind = nested.Number
	case string(word) == "null":
		p.item.Kind, word = nested.Null, nil
	case string(word) == "true" || string(word) == "false":
		p.item.Kind = nested.Boolean
	default:
		return p.unexpected("a value")
	}
	p.pos, p.item.Value = end, word
	return nil
}

func isNumber(word []byte) bool {
	at := 0
	take := func(a, b byte) bool {
		taken := at < len(word) && (word[at] == a || word[at] == b)
		if taken {
			at++
		}
		return taken
	}
	digits := func() bool {
		start := at
		for at < len(word) && word[at]-'0' <= 9 {
			at++
		}
		return at > start
	}
	if take('-', '-'); !take('0', '0') && !digits() || take('.', '.') && !digits() {
		return false
	}
	if take('e', 'E') {
		take('+', '-')
		return digits() && at == len(word)
	}
	return at == len(word)
}
