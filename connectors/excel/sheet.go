package excel

import (
	"context"
	"fmt"
	"slices"

	"github.com/ladle-etl/ladle/connectors/excel/book"
	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/connectors/text"
	"github.com/ladle-etl/ladle/loader"
)

// sheet is the cells of one sheet, as a table.
type sheet struct {
	*input
	tab, name string // name is the file's, for messages
	grid      *book.Grid
	verdict   *text.Verdict
	notes     []string

	fields []loader.Field
	// For each field: its column in the sheet, its place in the verdict's rows, and its mask.
	columns, kept []int
	masks         []string
}

func (s *sheet) isEmpty() bool { return len(s.grid.Used(0)) == 0 }

// open finds the header, and the fields below it.
func (s *sheet) open(ctx context.Context) error {
	columns, err := s.judgedColumns()
	if err != nil {
		return inFile(err, s.name)
	}
	view := book.View{
		Columns: columns, Trim: s.options.Bool("trim"),
		Fill: s.options.Text("merged") == fillMerged, NoErrors: s.options.Text("errors") == leaveEmpty,
	}
	s.verdict, err = s.judge.Open(ctx, text.Sheet{Name: s.name, Width: len(columns), Placed: s.rangeHasTop(), Start: func() func() (text.Cells, error) {
		next := s.grid.Replay(view).Next
		if s.options.Bool("stop_at_blank") {
			next = untilBlank(next, int64(s.area.Top), len(columns))
		}
		return func() (text.Cells, error) {
			rows, err := next()
			return text.Cells{Data: rows.Data, Spans: rows.Cells, Lines: rows.Lines, Done: rows.Done}, err
		}
	}})
	if err != nil {
		return err
	}
	return s.settleFields(columns)
}

// untilBlank ends the rows where one is missing. Line is that above the first.
func untilBlank(next func() (book.Rows, error), line int64, width int) func() (book.Rows, error) {
	return func() (book.Rows, error) {
		rows, err := next()
		count := 0
		for count < len(rows.Lines) && rows.Lines[count] == line+1 {
			count, line = count+1, line+1
		}
		rows.Lines, rows.Cells = rows.Lines[:count], rows.Cells[:count*width]
		return rows, err
	}
}

// judgedColumns gives those that have values or, where fields go by position, all from the first.
func (s *sheet) judgedColumns() ([]int, error) {
	columns, names := s.grid.Used(0), len(s.options.List("names"))
	if len(columns) == 0 && (names == 0 || s.options.Bool("header")) {
		return nil, s.errEmpty("the sheet " + s.tab)
	}
	if names > 0 || !s.options.Bool("header") {
		last := slices.Max(append(columns, s.area.Left+names-1))
		if names > 0 && last >= s.area.Left+names {
			return nil, loader.Errorf("the sheet has values in column %s, and the option names ends at column %s", book.ColumnName(last), book.ColumnName(s.area.Left+names-1)).
				Hintf("Give a name for each column, or say with the option range which to read.")
		}
		for columns = nil; s.area.Left+len(columns) <= last; {
			columns = append(columns, s.area.Left+len(columns))
		}
	}
	if len(columns) > loader.MaxFields {
		return nil, loader.Errorf("the sheet has more than the limit of %d columns", loader.MaxFields).Hintf("Say with the option range which to read.")
	}
	return columns, nil
}

func (s *sheet) settleFields(columns []int) error {
	header := s.verdict.HeaderLine
	used := s.grid.Used(header - 1)
	for at, column := range columns {
		if _, found := slices.BinarySearch(used, column); !found && header > 0 && !s.options.Has("names") {
			continue // only a title stands in it
		}
		if at >= len(s.verdict.Fields) {
			return loader.Errorf("column %s has values, but no name in the header", book.ColumnName(column)).At(loader.Place{File: s.name, Line: header}).
				Hintf("Give it a name, or say with the option range which columns to read.")
		}
		s.fields, s.columns, s.kept = append(s.fields, s.verdict.Fields[at]), append(s.columns, column), append(s.kept, at)
	}
	index := loader.NewNameIndex(loader.FieldNames(s.fields))
	if name := s.options.Text("sheet_field"); index.Find(name) >= 0 {
		return s.options.Invalidf("sheet_field", "there is a field %s already", name).Hintf("Give sheet_field another name.")
	}
	s.masks = make([]string, len(s.fields))
	for _, pair := range s.options.Pairs("masks") {
		if at := index.Find(pair.Key); at >= 0 {
			s.masks[at] = pair.Value
		}
	}
	for i, column := range s.columns {
		has := func(kind book.Kind) bool { return s.grid.Has(column, kind, header+int64(s.options.Int("skip_below"))) }
		plain := has(book.Number) || s.masks[i] != ""
		// Digits are text only where somebody made them so, as for postcodes.
		if s.fields[i].Spelling.Plain = plain; has(book.Digits) && !has(book.Text) && !plain {
			s.fields[i].Declared = loader.Type{Kind: loader.Text}
		}
	}
	if cell := s.grid.LongNumber(); cell != "" {
		s.notes = append(s.notes, fmt.Sprintf("cell %s holds a number of more than %d digits; if it is a code, the spreadsheet made zeros of the rest when it was typed", cell, book.ShownDigits))
	}
	return nil
}

func (s *sheet) table() *files.Table {
	return &files.Table{Fields: s.withSheetField(s.fields), Read: s.read}
}

func (s *sheet) read(ctx context.Context, whole *files.Pass) error {
	for _, note := range s.notes {
		whole.Notef("%s: %s", s.name, note)
	}
	checker, err := s.newChecker(whole)
	if err != nil {
		return err
	}
	pass := *whole
	pass.Send = func(batch *loader.Batch) error { return checker.send(ctx, batch) }
	if len(checker.failing) > 0 || len(checker.masked) > 0 {
		pass.Wanted = 0 // rows may yet be rejected
	}
	return s.verdict.Read(ctx, &pass)
}
