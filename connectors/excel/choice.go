package excel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ladle-etl/ladle/connectors/excel/book"
	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/loader"
)

const (
	allSheets = "*"
	peekRows  = 30 // of a sheet that is not read, to see what it holds
)

// openBook is a workbook while its sheets are chosen and read.
type openBook struct {
	*input
	reader book.Reader
	file   string
	limit  int64 // to which its cells may fill the tape
}

func (w *openBook) table(ctx context.Context) (*files.Table, error) {
	if !w.options.Has("sheet") {
		return w.firstSheet(ctx)
	}
	tabs, err := w.named()
	if err != nil {
		return nil, err
	}
	var names []string
	var tables []*files.Table
	all := slices.Contains(w.options.List("sheet"), allSheets)
	for _, tab := range tabs {
		s, err := w.load(ctx, tab, all || len(tabs) > 1)
		if err == nil && all && s.isEmpty() && (!w.options.Has("names") || w.options.Bool("header")) {
			continue
		}
		if err == nil {
			err = s.open(ctx)
		}
		if err != nil {
			return nil, err
		}
		names, tables = append(names, s.name), append(tables, s.table())
	}
	if len(tables) == 0 {
		return nil, w.errEmpty("the workbook")
	}
	return files.Concat(names, tables)
}

func (in *input) errEmpty(what string) *loader.Error {
	if in.area != book.WholeSheet {
		return loader.Errorf("%s has no values in the cells that are read", what).Hintf("Check the options sheet, range and skip.")
	}
	return loader.Errorf("%s is empty", what).Hintf("Check the option sheet, and the export that made the file.")
}

func (w *openBook) visible() (tabs []int) {
	for i, tab := range w.reader.Tabs() {
		if !tab.Hidden {
			tabs = append(tabs, i)
		}
	}
	return tabs
}

// named gives the sheets of the option sheet, each once. A name wins over a number.
func (w *openBook) named() ([]int, error) {
	var names []string
	for _, tab := range w.reader.Tabs() {
		names = append(names, tab.Name)
	}
	var tabs []int
	for _, wanted := range w.options.List("sheet") {
		at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(wanted)) })
		if exact := slices.Index(names, wanted); exact >= 0 {
			at = exact
		} else if number, err := strconv.Atoi(wanted); at < 0 && err == nil && number <= len(names) {
			at = number - 1
		}
		found := []int{at}
		if wanted == allSheets {
			found = w.visible()
		} else if at < 0 {
			return nil, loader.Errorf("the workbook has no sheet %s", loader.Show(wanted)).Hintf("%s", loader.Suggest(wanted, names))
		}
		tabs = append(tabs, slices.DeleteFunc(found, func(tab int) bool { return slices.Contains(tabs, tab) })...)
	}
	return tabs, nil
}

// load reads all of a sheet. Where it is one of several, its rows say which.
func (w *openBook) load(ctx context.Context, tab int, several bool) (*sheet, error) {
	s := &sheet{input: w.input, tab: w.reader.Tabs()[tab].Name, name: w.file, grid: book.NewGrid(w.tape, w.area, w.limit)}
	if several {
		s.name = fmt.Sprintf("%s[%s]", w.file, s.tab)
	}
	return s, inFile(w.fill(ctx, tab, s.grid), s.name)
}

func (w *openBook) fill(ctx context.Context, tab int, grid *book.Grid) error {
	if err := w.reader.Read(ctx, tab, grid); err != nil {
		return err
	}
	return grid.End()
}

// firstSheet reads the first sheet that has values, unless another may be meant as well.
func (w *openBook) firstSheet(ctx context.Context) (*files.Table, error) {
	var first *sheet
	tabs := w.visible()
	for ; len(tabs) > 0 && (first == nil || first.isEmpty()); tabs = tabs[1:] {
		var err error
		if first, err = w.load(ctx, tabs[0], false); err != nil {
			return nil, err
		}
	}
	if first == nil || first.isEmpty() && !w.options.Has("names") {
		return nil, w.errEmpty("the workbook")
	}
	fault := first.open(ctx)
	var others []string
	for _, tab := range tabs {
		top, err := w.peek(ctx, tab)
		if err != nil {
			return nil, err
		}
		if len(top) == 0 {
			continue
		}
		other := w.reader.Tabs()[tab].Name
		if others = append(others, other); fault == nil {
			if err := first.checkAlone(other, top); err != nil {
				return nil, err
			}
		}
	}
	if len(others) > 0 {
		note := fmt.Sprintf("read the sheet %s, and not %s", first.tab, strings.Join(others, ", "))
		first.notes = append(first.notes, note)
		if known, ok := errors.AsType[*loader.Error](fault); ok {
			known.Hint += " Ladle " + note + "; the option sheet chooses another."
		}
	}
	if fault != nil {
		return nil, fault
	}
	return first.table(), nil
}

// peek gives the values of a sheet's first rows.
func (w *openBook) peek(ctx context.Context, tab int) (top [][]string, err error) {
	tape := book.NewTape(gridMegabytes)
	defer tape.Close()
	grid := book.NewGrid(tape, w.area, w.limit)
	grid.StopAfter(w.area.Top + peekRows)
	if err := w.fill(ctx, tab, grid); err != nil || len(grid.Used(0)) == 0 {
		return nil, err
	}
	columns := grid.Used(0)
	rows, err := grid.Replay(book.View{Columns: columns, Trim: true}).Next()
	for cells := range slices.Chunk(rows.Cells, len(columns)) {
		var values []string
		for _, cell := range cells {
			if cell != loader.NullSpan {
				values = append(values, string(rows.Data[cell.Start:cell.End]))
			}
		}
		top = append(top, values)
	}
	return top, err
}

// checkAlone refuses to choose where another sheet has the same header, and so may hold the
// rest of the rows, or has a table where this one has a list or a few lines.
func (s *sheet) checkAlone(other string, top [][]string) error {
	const fewRows = 10
	own, widest := plainNames(s.verdict.Header), 0
	for _, row := range top {
		if widest = max(widest, len(row)); len(own) > 0 && slices.Equal(plainNames(row), own) {
			return loader.Errorf("the sheets %s and %s have the same header", s.tab, other).
				Hintf(`Name the one to read with the option sheet, or set it to "*" to read all.`)
		}
	}
	if width := len(s.columns); widest > width && (width == 1 || width == 2 && s.grid.Rows() < fewRows && len(top) > s.grid.Rows()) {
		return loader.Errorf("the first sheet, %s, may be a cover, with the table in %s", s.tab, other).
			Hintf("Name the one to read with the option sheet.")
	}
	return nil
}

func plainNames(names []string) (plain []string) {
	for _, name := range names {
		if name != "" {
			plain = append(plain, loader.PlainName(name))
		}
	}
	slices.Sort(plain)
	return plain
}
