package steps

import (
	"bytes"
	"context"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"github.com/ladle-etl/ladle/loader"
)

// cutter finds the pieces of a text, which share its bytes. It never changes.
type cutter struct {
	// find gives the start and the end of the first separator, or -1.
	find    func(text []byte) (start, end int)
	pattern *regexp.Regexp // serves where find is nil
	trim    bool
}

func findText(separator []byte) func([]byte) (int, int) {
	return func(text []byte) (int, int) {
		start := bytes.Index(text, separator)
		return start, start + len(separator)
	}
}

// findClass does the work of a pattern such as [,;] or \s+ several times as fast. It gives nil for any other.
func findClass(pattern string) func([]byte) (int, int) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	repeats := tree.Op == syntax.OpPlus && tree.Flags&syntax.NonGreedy == 0
	if repeats {
		tree = tree.Sub[0]
	}
	isASCII := len(tree.Rune) > 0 && slices.Max(tree.Rune) < utf8.RuneSelf
	isCharacter := tree.Op == syntax.OpLiteral && len(tree.Rune) == 1 && tree.Flags&syntax.FoldCase == 0
	if !isASCII || tree.Op != syntax.OpCharClass && !isCharacter {
		return nil
	}
	var member [256]bool
	for bounds := range slices.Chunk(tree.Rune, 2) {
		for c := bounds[0]; c <= bounds[len(bounds)-1]; c++ {
			member[c] = true
		}
	}
	return func(text []byte) (int, int) {
		start := slices.IndexFunc(text, func(c byte) bool { return member[c] })
		end := start + 1
		for repeats && start >= 0 && end < len(text) && member[text[end]] {
			end++
		}
		return start, end
	}
}

// cut appends the pieces of a value, of which the last holds all that is left. Most is -1 for no limit.
// NULL is one piece, and an empty piece is NULL.
func (c *cutter) cut(pieces []loader.Span, column *loader.Vector, row, most int) []loader.Span {
	value, present := column.At(row)
	if !present {
		return append(pieces, loader.NullSpan)
	}
	at, from, full := column.Spans[row].Start, 0, len(pieces)+most-1
	if c.find == nil {
		for _, match := range c.pattern.FindAllIndex(value, max(most-1, -1)) {
			pieces, from = append(pieces, c.piece(value, at, from, match[0])), match[1]
		}
	}
	for c.find != nil && len(pieces) != full {
		start, end := c.find(value[from:])
		if start < 0 {
			break
		}
		pieces, from = append(pieces, c.piece(value, at, from, from+start)), from+end
	}
	return append(pieces, c.piece(value, at, from, len(value)))
}

// piece locates value[from:to], where value is at start.
func (c *cutter) piece(value []byte, start uint32, from, to int) loader.Span {
	for c.trim && from < to && value[from] <= ' ' {
		from++
	}
	for c.trim && from < to && value[to-1] <= ' ' {
		to--
	}
	if from == to {
		return loader.NullSpan
	}
	return loader.Span{Start: start + uint32(from), End: start + uint32(to)}
}

// intoColumns gives the first piece of each value, the second, and so on.
func (c *cutter) intoColumns(column *loader.Vector, count int) []loader.Vector {
	columns := make([]loader.Vector, count)
	for i := range columns {
		columns[i] = loader.Vector{Data: column.Data, Spans: make([]loader.Span, column.Len())}
	}
	var pieces []loader.Span
	for row := range column.Spans {
		pieces = c.cut(pieces[:0], column, row, count)
		for i := range columns {
			columns[i].Spans[row] = loader.NullSpan
			if i < len(pieces) {
				columns[i].Spans[row] = pieces[i]
			}
		}
	}
	return columns
}

// cutOrigin is a source's column, read again and cut, so that the pieces can be judged by all of them.
type cutOrigin struct {
	loader.Origin
	cutter *cutter
	count  int // of columns; zero for one column with a row for each piece
}

func (o *cutOrigin) Reread(ctx context.Context, visit func(*loader.Batch) error) error {
	return o.Source.Reread(ctx, func(batch *loader.Batch) error {
		column := &batch.Columns[o.Column]
		if o.count > 0 {
			return visit(batch.With(o.cutter.intoColumns(column, o.count)))
		}
		pieces, rows := loader.Vector{Data: column.Data}, []int{}
		for row := range batch.Len() {
			for pieces.Spans = o.cutter.cut(pieces.Spans, column, row, -1); len(rows) < pieces.Len(); {
				rows = append(rows, row)
			}
		}
		return visit(batch.With(nil).Share(rows).With([]loader.Vector{pieces}))
	})
}
