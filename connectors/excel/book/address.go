package book

import (
	"strconv"
	"strings"
)

// The size of the largest sheet.
const (
	MaxRows    = 1 << 20
	MaxColumns = 1 << 14
)

// Area is a rectangle of cells, with its edges. Rows and columns count from zero.
type Area struct{ Top, Left, Bottom, Right int }

// WholeSheet holds every cell.
var WholeSheet = Area{Bottom: MaxRows - 1, Right: MaxColumns - 1}

// Holds reports whether a cell is in the area.
func (a Area) Holds(row, column int) bool {
	return row >= a.Top && row <= a.Bottom && column >= a.Left && column <= a.Right
}

// ColumnName gives A for the first column, and AA for the 27th.
func ColumnName(column int) string {
	letter := string(rune('A' + column%26))
	if column < 26 {
		return letter
	}
	return ColumnName(column/26-1) + letter
}

// CellName gives A1 for the first cell.
func CellName(row, column int) string { return ColumnName(column) + strconv.Itoa(row+1) }

// TakeAddress reads the letters and digits that text starts with, and gives how many bytes
// they are. A row or column that is left out is -1; one beyond the sheet is not taken whole.
func TakeAddress(text []byte) (row, column, size int) {
	for ; size < len(text) && text[size]-'A' < 26; size++ {
		next := column*26 + int(text[size]-'A') + 1
		if next > MaxColumns {
			break
		}
		column = next
	}
	for ; size < len(text) && text[size]-'0' < 10; size++ {
		next := row*10 + int(text[size]-'0')
		if next > MaxRows || next == 0 {
			break
		}
		row = next
	}
	return row - 1, column - 1, size
}

// ParseArea reads B3:F20, B3:F, B:F or 3:20. One cell alone starts an area that has no end.
func ParseArea(text string) (Area, bool) {
	corner := func(text string) (row, column int, ok bool) {
		row, column, size := TakeAddress([]byte(text))
		return row, column, size > 0 && size == len(text)
	}
	from, to, closed := strings.Cut(strings.ToUpper(strings.NewReplacer("$", "", " ", "").Replace(text)), ":")
	top, left, ok := corner(from)
	area := WholeSheet
	area.Top, area.Left = max(top, 0), max(left, 0)
	if !closed {
		return area, ok && top >= 0 && left >= 0
	}
	bottom, right, alsoOK := corner(to)
	if bottom >= 0 {
		area.Bottom = bottom
	}
	if right >= 0 {
		area.Right = right
	}
	return area, ok && alsoOK && area.Top <= area.Bottom && area.Left <= area.Right
}
