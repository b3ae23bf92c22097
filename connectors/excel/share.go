package excel

import (
	"context"
	"strings"

	"github.com/ladle-etl/ladle/connectors/excel/book"
	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/loader"
)

// share is what one step writes into one workbook: a sheet, and those that continue it.
type share struct {
	*output
	workbook *workbook
	name     string
	styles   []int // for each column
	sheets   []*book.Sheet
}

func (o *output) join(w *workbook) (files.Encoder, error) {
	s := &share{output: o, workbook: w, name: o.options.Text("sheet")}
	for _, other := range w.shares {
		if strings.EqualFold(other.name, s.name) {
			return nil, o.options.Invalidf("sheet", "step %s writes the sheet %s of %s too", other.scope.Name(), other.name, w.name).
				Hintf("Give each step a sheet of its own with the option sheet.")
		}
	}
	if len(o.columns) > w.columns {
		return nil, loader.Invalidf("the rows have %d fields, and a sheet of %s holds %d", len(o.columns), w.extension, w.columns).
			Hintf("Write .xlsx, or choose some with the option fields.")
	}
	w.shares = append(w.shares, s)
	return s, nil
}

func (s *share) Write(ctx context.Context, batch *loader.Batch) error {
	if err := s.settleTypes(ctx); err != nil {
		return err
	}
	cells := make([]book.Column, len(s.columns))
	for i, c := range s.columns {
		if len(s.styles) == i {
			s.styles = append(s.styles, s.workbook.style(c.format))
		}
		var err error
		if cells[i], err = c.cells(ctx, batch, &batch.Columns[i]); err != nil {
			return err
		}
		cells[i].Style = s.styles[i]
	}
	for first := 0; first < batch.Len(); {
		if len(s.sheets) > 0 && s.last().Rows == s.workbook.rows && s.options.Text("overflow") == refuseOverflow {
			return s.overflows()
		}
		if len(s.sheets) == 0 || s.last().Rows == s.workbook.rows {
			if err := s.nextSheet(s.options.Bool("header")); err != nil {
				return err
			}
		}
		end := min(batch.Len(), first+s.workbook.rows-s.last().Rows)
		if err := s.add(cells, first, end); err != nil {
			return err
		}
		first = end
	}
	return nil
}

func (s *share) overflows() error {
	hint := "Set the option overflow to new_sheet, or split to write several files."
	if s.workbook.rows < book.MaxRows {
		hint += " A sheet of .xlsx holds 1048576."
	}
	return loader.Errorf("there are more than the %d rows that a sheet of %s holds", s.workbook.rows, s.workbook.extension).
		At(loader.Place{File: s.workbook.name}).Hintf("%s", hint).WithFix("overflow", newSheet)
}

func (s *share) last() *book.Sheet { return s.sheets[len(s.sheets)-1] }

func (s *share) add(cells []book.Column, first, end int) error {
	s.last().Rows += end - first
	return s.last().Body.Write(cells, first, end)
}

func (s *share) nextSheet(header bool) error {
	if len(s.sheets) > 0 {
		if err := s.last().Body.End(); err != nil {
			return err
		}
	}
	s.sheets = append(s.sheets, &book.Sheet{Body: s.workbook.NewBody(), Header: header})
	if !s.last().Header {
		return nil
	}
	names := make([]book.Column, len(s.columns))
	for i, c := range s.columns {
		if units([]byte(c.field.Name)) > book.MaxText {
			return loader.Errorf("the name %s is too long for a cell", loader.Show(c.field.Name))
		}
		names[i].Style = headerStyle
		names[i].Values.AppendString(c.field.Name)
		c.fitText([]byte(c.field.Name))
	}
	return s.add(names, 0, 1)
}

func (s *share) Close() error {
	if len(s.sheets) == 0 {
		// Kettle writes the header with the first row.
		if err := s.nextSheet(s.options.Bool("header") && !s.scope.Kettle()); err != nil {
			return err
		}
	} else if len(s.sheets) > 1 {
		s.scope.Notef("%s: the rows of %s take %d sheets", s.workbook.name, s.name, len(s.sheets))
	}
	return s.last().Body.End()
}

func (s *share) widths() []int {
	const least, margin = 7, 2
	widths := make([]int, len(s.columns))
	for i, c := range s.columns {
		widths[i] = min(max(c.width, least), widest) + margin
	}
	return widths
}
