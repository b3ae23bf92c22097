package excel

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/ladle-etl/ladle/connectors/excel/book"
	"github.com/ladle-etl/ladle/connectors/excel/xls"
	"github.com/ladle-etl/ladle/connectors/excel/xlsx"
	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/loader"
)

// fileFormat is a kind of workbook that can be written.
type fileFormat struct {
	extension     string
	rows, columns int
	newWriter     func() book.Writer
}

func formatOf(name string) (fileFormat, *loader.Error) {
	switch files.Extension(name) {
	case ".xlsx", "":
		return fileFormat{".xlsx", book.MaxRows, book.MaxColumns, func() book.Writer { return &xlsx.Writer{} }}, nil
	case ".xls":
		return fileFormat{".xls", xls.MaxRows, xls.MaxColumns, func() book.Writer { return xls.NewWriter() }}, nil
	}
	return fileFormat{}, loader.Errorf("%s is not named like a workbook", name).Hintf("End the name in .xlsx or .xls.")
}

// workbook is a file that one or more steps write.
type workbook struct {
	fileFormat
	book.Writer
	name   string
	shares []*share // in the order of the steps

	mu     sync.Mutex
	styles []book.Style
}

const headerStyle = book.TextStyle + 1

func newWorkbook(name string) (*workbook, error) {
	format, err := formatOf(name)
	if err != nil {
		return nil, err
	}
	styles := []book.Style{book.TextStyle: {Format: book.TextFormat}, headerStyle: {Format: book.TextFormat, Bold: true}}
	return &workbook{fileFormat: format, Writer: format.newWriter(), name: name, styles: styles}, nil
}

// style gives the number of the style that has a format.
func (w *workbook) style(format string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	at := slices.Index(w.styles, book.Style{Format: format})
	if at < 0 {
		at, w.styles = len(w.styles), append(w.styles, book.Style{Format: format})
	}
	return at
}

// Save numbers the further sheets of a step that overflowed: Sales, Sales (2).
func (w *workbook) Save(to io.Writer) error {
	taken := map[string]bool{}
	for _, s := range w.shares {
		taken[strings.ToLower(s.name)] = true
	}
	var sheets []book.Sheet
	for _, s := range w.shares {
		name, number := s.name, 1
		for i, sheet := range s.sheets {
			for i > 0 && taken[strings.ToLower(name)] {
				number++
				name = numbered(s.name, number)
			}
			taken[strings.ToLower(name)] = true
			sheet.Name, sheet.Widths = name, s.widths()
			sheets = append(sheets, *sheet)
		}
	}
	return w.Writer.Save(to, sheets, w.styles)
}

func numbered(name string, number int) string {
	for stem := []rune(name); ; stem = stem[:len(stem)-1] {
		if name = fmt.Sprintf("%s (%d)", string(stem), number); units([]byte(name)) <= maxSheetName {
			return name
		}
	}
}
