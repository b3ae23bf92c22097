// Package book holds what the two workbook formats share: addresses, number formats,
// serial dates, the grid that a reader fills, and the columns that a writer takes.
package book

import (
	"context"
	"io"

	"github.com/ladle-etl/ladle/loader"
)

// Kind is the sort of value in a cell.
type Kind uint8

// The kinds of cell.
const (
	Text Kind = iota
	Number
	Boolean
	Time         // a number shown as a date, a time of day or a duration
	Digits       // text of nothing else; only Grid.Has tells it from other text
	Failed       // an error such as #N/A
	Uncalculated // a formula that was saved without its result
	kinds
)

// MaxText is the most UTF-16 units in a cell.
const MaxText = 32767

// Reader is an open workbook.
type Reader interface {
	io.Closer
	// Tabs lists the worksheets in order, without those that are only a chart.
	Tabs() []Tab
	// Read puts the cells of a sheet into a grid. It may stop once the grid is full.
	Read(ctx context.Context, tab int, into *Grid) error
}

// Tab names a sheet.
type Tab struct {
	Name   string
	Hidden bool
}

// Writer builds a workbook. Each of its bodies may be written by another goroutine.
type Writer interface {
	io.Closer
	NewBody() Body
	// Save writes the whole file, once every body has ended.
	Save(to io.Writer, sheets []Sheet, styles []Style) error
}

// Body takes the rows of one sheet.
type Body interface {
	// Write adds the rows from first up to end. It may keep the columns.
	Write(columns []Column, first, end int) error
	// End waits until all rows are written.
	End() error
}

// Sheet is a body with what is only known at its end.
type Sheet struct {
	Name   string
	Body   Body
	Rows   int
	Widths []int // of each column, in characters
	Header bool  // the first row stays in view
}

// Style is how a cell is shown. The first of a workbook's styles is the zero value, and
// the one at TextStyle has TextFormat.
type Style struct {
	Format string
	Bold   bool
}

// A cell in TextStyle stays text when somebody edits it.
const (
	TextStyle  = 1
	TextFormat = "@"
)

// Column is a run of cells to write: text, numbers in canonical form, or booleans as 1 and 0.
type Column struct {
	Values loader.Vector
	Kind   Kind
	Style  int
	AsText []bool // if not nil, marks the values that are text whatever the kind
}

// Cell gives the value, kind and style of a row. The value is empty for no cell.
func (c *Column) Cell(row int) ([]byte, Kind, int) {
	value, _ := c.Values.At(row)
	if c.AsText != nil && c.AsText[row] || c.Style == 0 && c.Kind == Text && len(value) > 0 && opensNumberOrFormula[value[0]] {
		return value, Text, TextStyle
	}
	return value, c.Kind, c.Style
}

var opensNumberOrFormula = [256]bool{'=': true, '+': true, '-': true, '@': true, '0': true}

// Damagedf says that a file breaks the rules of its format.
func Damagedf(format string, args ...any) *loader.Error {
	return loader.Errorf("the workbook is damaged: "+format, args...).
		Hintf("It may be cut short. Get a new copy, or open it in a spreadsheet program and save it again.")
}

// Unreadablef says that a file is sound, but of a sort that is not read.
func Unreadablef(format string, args ...any) *loader.Error {
	return loader.Errorf(format, args...).Hintf("Open it in a spreadsheet program and save it as .xlsx.")
}
