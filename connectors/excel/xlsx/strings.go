package xlsx

import (
	"errors"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/ladle-etl/ladle/connectors/excel/book"
)

const (
	stringMegabytes = 64 // of shared strings that stay in memory
	windowSize      = 4 << 10
	windowCount     = 1 << 10
)

// sharedStrings is the table of texts to which cells refer by number.
type sharedStrings struct {
	tape    *book.Tape
	ends    []uint32
	windows []window // onto the strings that are on disk; cells mostly ask for them in order
	scratch []byte
}

type window struct {
	start int64
	data  []byte
}

// read fills the table from its part.
func (t *sharedStrings) read(s *scanner) error {
	var text []byte
	for ended := false; ; {
		value, quick := s.quickString()
		if !quick {
			if !s.next(nil) {
				if ended && errors.Is(s.err, io.EOF) {
					return nil
				}
				return s.fault()
			}
			if ended = s.is("sst") && s.shape != opening; !s.is("si") || s.shape == closing {
				continue
			}
			if text = text[:0]; !s.richText(&text, "si") {
				return s.fault()
			}
			var valid bool
			if value, valid = decodeText(text); !valid {
				return errNotUTF8()
			}
		}
		if _, err := t.tape.Write(value); err != nil {
			return err
		}
		if t.tape.Size() > math.MaxUint32 {
			return book.ErrExpands
		}
		t.ends = append(t.ends, uint32(t.tape.Size()))
	}
}

func errNotUTF8() error { return book.Damagedf("it holds text that is not UTF-8") }

// quickString takes a string that is written in the commonest way.
func (s *scanner) quickString() ([]byte, bool) {
	if s.general || !hasPrefix(s.data[s.pos:], "<si>") {
		return nil, false
	}
	value, rest := quickText(s.data[s.pos+len("<si>"):])
	if !hasPrefix(rest, "</t></si>") {
		return nil, false
	}
	s.pos = len(s.data) - len(rest) + len("</t></si>")
	return value, true
}

// quickText takes an opening <t> and the characters after it that stand for themselves.
func quickText(data []byte) (value, rest []byte) {
	const spaced = `<t xml:space="preserve">`
	switch {
	case hasPrefix(data, "<t>"):
		data = data[len("<t>"):]
	case hasPrefix(data, spaced):
		data = data[len(spaced):]
	default:
		return nil, nil
	}
	size, ascii := plainSize(data), true
	for size < len(data) && (data[size] >= utf8.RuneSelf || data[size] == '_' && !hasPrefix(data[size:], "_x")) {
		size, ascii = size+1+plainSize(data[size+1:]), false
	}
	if !ascii && !utf8.Valid(data[:size]) {
		return nil, nil
	}
	return data[:size], data[size:]
}

// at gives a string, which is valid until the next call.
func (t *sharedStrings) at(index int) ([]byte, error) {
	if index >= len(t.ends) {
		return nil, book.Damagedf("a cell refers to string %d of %d", index+1, len(t.ends))
	}
	start, end := int64(0), int64(t.ends[index])
	if index > 0 {
		start = int64(t.ends[index-1])
	}
	first := start - start%windowSize
	if end <= stringMegabytes<<20 || end > first+windowSize {
		t.scratch = slices.Grow(t.scratch[:0], int(end-start))[:end-start]
		_, err := t.tape.ReadAt(t.scratch, start)
		return t.scratch, err
	}
	if t.windows == nil {
		t.windows = make([]window, windowCount)
	}
	w := &t.windows[first/windowSize%windowCount]
	if w.start != first {
		size := int(min(windowSize, t.tape.Size()-first))
		w.start, w.data = first, slices.Grow(w.data[:0], size)[:size]
		if _, err := t.tape.ReadAt(w.data, first); err != nil {
			return nil, err
		}
	}
	return w.data[start-first : end-first], nil
}
