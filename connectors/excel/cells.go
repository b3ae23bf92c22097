package excel

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/connectors/excel/book"
	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
	"github.com/ladle-etl/ladle/loader/mask"
)

// cellChecker is the last stage of one pass over a sheet. It sets aside the rows that
// have an error for a value, and reads text by its mask, which a typed cell does not need.
type cellChecker struct {
	*sheet
	pass    *files.Pass
	masked  []maskedField
	spelt   []speltField
	failing []int // the fields that have errors or formulas without results
	faults  map[int]*loader.Error
}

type maskedField struct {
	field     int
	dates     bool // a number such as 20240131 is then read by the mask too
	converter *convert.Converter
}

func (s *sheet) newChecker(pass *files.Pass) (*cellChecker, error) {
	c := &cellChecker{sheet: s, pass: pass, faults: map[int]*loader.Error{}}
	for field, column := range s.columns {
		if s.grid.Has(column, book.Failed, 0) || s.grid.Has(column, book.Uncalculated, 0) {
			c.failing = append(c.failing, field)
		}
		pattern := s.masks[field]
		if s.isText(field) {
			spelt, err := s.newSpeltField(field)
			if err != nil {
				return nil, err
			} else if len(spelt.formatters) > 0 {
				c.spelt = append(c.spelt, spelt)
			}
			continue
		}
		if pattern == "" {
			continue
		}
		to := maskedType(pattern)
		from := loader.Field{Name: s.fields[field].Name, Spelling: loader.Spelling{Mask: pattern, Locale: s.options.Text("locale")}}
		converter, err := convert.New(from, to, s.zone)
		if err != nil {
			return nil, err
		}
		c.masked = append(c.masked, maskedField{field, to.Kind.IsTime(), converter})
	}
	return c, nil
}

// maskedType is the type that keeps all that a mask reads.
func maskedType(pattern string) loader.Type {
	const nanoseconds = 9
	switch date, err := mask.CompileDate(pattern); {
	case mask.IsBoolean(pattern):
		return loader.Type{Kind: loader.Boolean}
	case err != nil:
		return loader.Type{Kind: loader.Decimal}
	case date.ShowsZone():
		return loader.Type{Kind: loader.Instant, Scale: nanoseconds}
	case strings.ContainsAny(pattern, "HhKk"):
		return loader.Type{Kind: loader.Timestamp, Scale: nanoseconds}
	}
	return loader.Type{Kind: loader.Date}
}

func (c *cellChecker) send(ctx context.Context, batch *loader.Batch) error {
	clear(c.faults)
	for field, from := range c.kept {
		batch.Columns[field] = batch.Columns[from]
	}
	batch.Columns, batch.File = batch.Columns[:len(c.kept)], c.name
	for _, field := range c.failing {
		c.findErrors(batch, field)
	}
	columns := slices.Clone(batch.Columns)
	for _, m := range c.masked {
		var err error
		if columns[m.field], err = c.readMasked(ctx, batch, m); err != nil {
			return err
		}
	}
	for _, f := range c.spelt {
		var err error
		if columns[f.field], err = f.spell(ctx, &batch.Columns[f.field]); err != nil {
			return err
		}
	}
	if name := c.tab; c.options.Has("sheet_field") {
		columns = append(columns, loader.Vector{Data: []byte(name), Spans: slices.Repeat([]loader.Span{{End: uint32(len(name))}}, batch.Len())})
	}
	read, from := batch.With(columns), 0
	for row := 0; row <= batch.Len(); row++ {
		if row < batch.Len() && (len(c.faults) == 0 || c.faults[row] == nil) {
			continue
		}
		if from < row {
			if err := c.pass.Send(read.Slice(from, row)); err != nil {
				return err
			}
		}
		if from = row + 1; row < batch.Len() {
			if err := c.pass.Reject(record(batch, row), c.faults[row]); err != nil {
				return err
			}
		}
	}
	return nil
}

func record(batch *loader.Batch, row int) []byte {
	values := make([]string, len(batch.Columns))
	for i := range values {
		value, _ := batch.Columns[i].At(row)
		values[i] = string(value)
	}
	return []byte(strings.Join(values, "\t"))
}

func (c *cellChecker) findErrors(batch *loader.Batch, field int) {
	values := &batch.Columns[field]
	for row, cell := range values.Spans {
		if cell == loader.NullSpan || c.faults[row] != nil {
			continue
		}
		var fault *loader.Error
		switch kind := book.KindOf(values.Data, cell); {
		case kind == book.Uncalculated:
			fault = loader.Errorf("cell %s has a formula that was saved without its result", c.cellName(batch, row, field)).
				Hintf("Open the workbook in a spreadsheet program, recalculate it and save it. To read such cells as NULL, set the option errors to empty.")
		case kind == book.Failed && c.options.Text("errors") == refuseErrors:
			fault = loader.Errorf("cell %s holds the error %s", c.cellName(batch, row, field), loader.Show(string(values.Data[cell.Start:cell.End]))).
				Hintf("Mend its formula, or set the option errors to empty to read such cells as NULL, or to text to read them as shown.")
		default:
			continue
		}
		fault.Column, c.faults[row] = c.fields[field].Name, fault.At(batch.Place(row))
	}
}

func (c *cellChecker) cellName(batch *loader.Batch, row, field int) string {
	return book.CellName(int(batch.Lines[row]-1), c.columns[field])
}

// readMasked gives a column with its written values in canonical form, as its typed ones are.
func (c *cellChecker) readMasked(ctx context.Context, batch *loader.Batch, m maskedField) (loader.Vector, error) {
	values := &batch.Columns[m.field]
	written := slices.Clone(values.Spans)
	for row, cell := range written {
		if cell != loader.NullSpan {
			if kind := book.KindOf(values.Data, cell); kind != book.Text && (kind != book.Number || !m.dates) {
				written[row] = loader.NullSpan
			}
		}
	}
	out := loader.NewVector(values.Len(), values.Size())
	for end := values.Len(); out.Len() < values.Len(); {
		from := out.Len()
		read, err := m.converter.Convert(ctx, &loader.Vector{Data: values.Data, Spans: written[from:end]})
		if refusal, ok := errors.AsType[*convert.ValueError](err); ok {
			row := from + refusal.Row
			c.faults[row] = cmp.Or(c.faults[row], refusal.At(batch.Place(row), c.fields[m.field].Name))
			written[row], end = loader.NullSpan, row+1
			continue
		} else if err != nil {
			return out, err
		}
		for row := from; row < end; row++ {
			value, ok := values.At(row)
			if written[row] != loader.NullSpan {
				value, ok = read.At(row - from)
			}
			if ok {
				out.Append(value)
			} else {
				out.AppendNull()
			}
		}
		end = values.Len()
	}
	return out, nil
}
