package text

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/ladle-etl/ladle/loader"
)

// The choices of the option count. Programs in C and COBOL, and many databases, pad by bytes.
const (
	countCharacters = "characters"
	countBytes      = "bytes"
)

func (l *fixedLayout) checkCount() error {
	if l.inBytes && (l.encoding != nil || l.recordLength > 0) {
		return l.options.Invalidf("count", "bytes are counted only in lines of UTF-8").
			Hintf("Remove count, or encoding and record_length. In an encoding such as windows-1252, a byte is a character.")
	}
	return nil
}

// mayCountBytes reports whether the measured line is full in bytes, and would then give other values.
func (r *fixedReader) mayCountBytes(line []byte) bool {
	if len(r.starts) == 0 {
		r.plainWidth = len(line)
		return false
	}
	isFull := func(width int) bool { return width == max(r.length, r.plainWidth) }
	if r.counted = r.counted || isFull(len(r.starts)); r.counted || !isFull(len(line)) || r.cutsCharacter(line) {
		return false
	}
	return slices.ContainsFunc(r.extents, func(e extent) bool {
		return !bytes.Equal(bytes.TrimSpace(line[e.from:e.to]), bytes.TrimSpace(line[r.offset(line, e.from):r.offset(line, e.to)]))
	})
}

// cutsCharacter reports whether counting bytes would part those of one character.
func (r *fixedReader) cutsCharacter(line []byte) bool {
	inside := func(at int) bool { return at < len(line) && !utf8.RuneStart(line[at]) }
	return slices.ContainsFunc(r.extents, func(e extent) bool { return inside(e.from) || inside(e.to) })
}

func (r *fixedReader) errCount(line int64) error {
	return loader.Errorf("the line has its full width in bytes and not in characters, so the widths may count bytes").At(r.source.Place(line)).
		Hintf("Set the option count to bytes, or to characters if lines only lack their last spaces.").WithFix("count", countBytes)
}
