package xml

import (
	"bytes"
	"context"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/connectors/nested"
	"github.com/ladle-etl/ladle/loader"
)

// encoder writes one file.
type encoder struct {
	*output
	to      io.Writer
	recoder io.Closer
}

func (o *output) begin(part *files.Part) (files.Encoder, error) {
	e := &encoder{output: o, to: part}
	if o.encoding != nil {
		recoder := transform.NewWriter(part, encoding.HTMLEscapeUnsupported(o.encoding.NewEncoder()))
		e.to, e.recoder = recoder, recoder
	}
	start := []byte(`<?xml version="1.0" encoding="` + o.declared + "\"?>\n<" + o.options.Text("root"))
	if o.options.Has("namespace") {
		start, _ = appendEscaped(append(start, ` xmlns="`...), []byte(o.options.Text("namespace")), endsValue)
		start = append(start, '"')
	}
	_, err := e.to.Write(append(start, ">\n"...))
	return e, err
}

// Write implements files.Encoder.
func (e *encoder) Write(ctx context.Context, batch *loader.Batch) error {
	values, err := e.formatting.Format(ctx, batch)
	if err != nil {
		return err
	}
	start, end := "<"+e.options.Text("row"), "</"+e.options.Text("row")+">\n"
	e.text = e.text[:0]
	for row := range batch.Len() {
		e.text = append(e.text, start...)
		fault := e.addValues(e.attributes, values, row, endsValue)
		if e.text = append(e.text, '>'); fault == nil {
			fault = e.addValues(e.elements, values, row, endsText)
		}
		if fault != nil {
			return fault.InRow(batch, row)
		}
		e.text = append(e.text, end...)
	}
	_, err = e.to.Write(e.text)
	return err
}

func (e *encoder) addValues(columns []column, values []loader.Vector, row int, special uint8) *loader.Error {
	text := e.text
	for i := range columns {
		c, bad := &columns[i], -1
		value, ok := values[c.index].At(row)
		switch {
		case !ok:
			text = append(text, c.empty...)
			continue
		case c.iso && len(bytes.TrimLeft(value, "0123456789-+:. ")) == 0: // a column of SQLite may hold anything
			text = nested.AppendISO(append(text, c.start...), value)
		default:
			text, bad = appendEscaped(append(text, c.start...), value, special)
		}
		if bad >= 0 {
			return c.refuse(value, bad)
		}
		text = append(text, c.end...)
	}
	e.text = text
	return nil
}

func (c *column) refuse(value []byte, at int) *loader.Error {
	character, _ := utf8.DecodeRune(value[at:])
	fault := loader.Errorf("%s holds the character U+%04X, which XML cannot", loader.Show(string(value)), character).
		Hintf("Remove it with regexp_replace in a compute step, or set such rows aside with on_error.")
	if !utf8.Valid(value) {
		fault = loader.Errorf("%s is not UTF-8 text", loader.Show(string(value))).Hintf("Give the field the type bytes in a select step, to have it written in hex.")
	}
	fault.Column = c.field
	return fault
}

// appendEscaped appends text so that a parser gives the same back. It gives the position
// of a character that XML cannot hold, or -1.
func appendEscaped(dst, text []byte, special uint8) (_ []byte, bad int) {
	done := 0
	for at := 0; at < len(text); at++ {
		c := text[at]
		if classes[c]&(special|notASCII|closesTag) == 0 {
			continue
		}
		if c >= utf8.RuneSelf {
			character, size := utf8.DecodeRune(text[at:])
			if size == 1 || !canHold(character) {
				return dst, at
			}
			at += size - 1
			continue
		}
		escape := escapes[c]
		if escape == "" {
			return dst, at
		} else if c != '\'' && (c != '\n' || special == endsValue) {
			dst, done = append(append(dst, text[done:at]...), escape...), at+1
		}
	}
	return append(dst, text[done:]...), -1
}

var escapes = [utf8.RuneSelf]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '"': "&quot;", '\'': "&apos;", '\t': "&#9;", '\n': "&#10;", '\r': "&#13;"}

// Close implements files.Encoder.
func (e *encoder) Close() error {
	_, err := io.WriteString(e.to, "</"+e.options.Text("root")+">\n")
	if err == nil && e.recoder != nil {
		return e.recoder.Close()
	}
	return err
}
