package excel

import (
	"context"
	"slices"

	"github.com/ladle-etl/ladle/connectors/excel/book"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
)

// speltField is a field of text in which masks write the cells that hold something else.
type speltField struct {
	field      int
	formatters map[book.Kind]*convert.Formatter
}

// isText reports whether the option types makes text of a field.
func (s *sheet) isText(field int) bool {
	index := loader.NewNameIndex([]string{s.fields[field].Name})
	return slices.ContainsFunc(s.options.Pairs("types"), func(pair loader.Pair) bool {
		if index.Find(pair.Key) < 0 {
			return false
		}
		typ, _ := convert.ParseType(pair.Value)
		return typ.Kind == loader.Text
	})
}

func (s *sheet) newSpeltField(field int) (speltField, error) {
	f := speltField{field, map[book.Kind]*convert.Formatter{}}
	masks := []string{s.masks[field]}
	for _, pair := range s.options.Pairs("type_masks") {
		masks = append(masks, pair.Value)
	}
	for _, pattern := range masks {
		typ := convert.TypeOfMask(pattern)
		kind, masked := map[loader.Kind]book.Kind{loader.Decimal: book.Number, loader.Timestamp: book.Time, loader.Boolean: book.Boolean}[typ.Kind]
		if !masked || f.formatters[kind] != nil || !s.grid.Has(s.columns[field], kind, 0) {
			continue
		}
		cells := loader.Field{Name: s.fields[field].Name, Spelling: loader.Spelling{Plain: true}}
		var err error
		if f.formatters[kind], err = convert.NewFormatter(cells, convert.Format{Mask: pattern, Locale: s.options.Text("locale")}); err != nil {
			return f, err
		}
	}
	return f, nil
}

func (f speltField) spell(ctx context.Context, cells *loader.Vector) (loader.Vector, error) {
	out := loader.Vector{Data: slices.Clone(cells.Data), Spans: slices.Clone(cells.Spans)}
	for kind, formatter := range f.formatters {
		var rows []int
		some := loader.Vector{Data: cells.Data}
		for row, cell := range cells.Spans {
			// A time of day alone has no date for a mask to write.
			if value, _ := cells.At(row); len(value) > 0 && book.KindOf(cells.Data, cell) == kind && (kind != book.Time || slices.Contains(value[1:], '-')) {
				rows, some.Spans = append(rows, row), append(some.Spans, cell)
			}
		}
		written, err := formatter.Format(ctx, &some)
		if err != nil {
			return out, err
		}
		for i, row := range rows {
			value, _ := written.At(i)
			out.Spans[row] = loader.Span{Start: uint32(len(out.Data)), End: uint32(len(out.Data) + len(value))}
			out.Data = append(out.Data, value...)
		}
	}
	return out, nil
}
