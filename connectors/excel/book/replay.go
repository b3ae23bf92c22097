package book

import (
	"encoding/binary"
	"slices"

	"github.com/ladle-etl/ladle/loader"
)

// View says how the cells of a grid are given out.
type View struct {
	Columns  []int // of the sheet
	Trim     bool  // text loses the spaces around it
	Fill     bool  // the rows of a merged cell all have its value
	NoErrors bool  // errors and formulas without a result are empty
}

// Rows is a run of rows that are not blank, each with a cell for every column of the view.
type Rows struct {
	Data  []byte
	Cells []loader.Span
	Lines []int64
	Done  float64 // the share of the grid that is read
}

// KindOf gives the kind of a cell of Rows, which stands before its value in their data.
func KindOf(data []byte, cell loader.Span) Kind { return Kind(data[cell.Start-1]) }

// Replay is one pass over a grid. Several may run at once.
type Replay struct {
	grid   *Grid
	view   View
	places []int // for each column of the sheet, its place in the view or -1

	blocks []extent
	data   []byte
	pos    int

	merges []Area       // those that have not begun
	merged []mergedCell // for each place; nil if there are no merges
	until  int          // the last row that any of them covers
}

type mergedCell struct {
	value  []byte // after its kind
	bottom int
}

// Replay starts a pass.
func (g *Grid) Replay(view View) *Replay {
	r := &Replay{grid: g, view: view, blocks: g.blocks, places: slices.Repeat([]int{-1}, slices.Max(view.Columns)+1), until: -1}
	for place, column := range view.Columns {
		r.places[column] = place
	}
	if view.Fill && len(g.merges) > 0 {
		r.merges, r.merged = g.merges, make([]mergedCell, len(view.Columns))
	}
	return r
}

// Next gives rows that the caller may keep, or none at the end.
func (r *Replay) Next() (Rows, error) {
	const mostCells = 1 << 16
	var rows Rows
	for len(rows.Lines) == 0 {
		if r.pos == len(r.data) {
			if len(r.blocks) == 0 {
				return Rows{Done: 1}, nil
			}
			r.data, r.pos = make([]byte, r.blocks[0].size), 0
			if _, err := r.grid.tape.ReadAt(r.data, r.blocks[0].at); err != nil {
				return Rows{}, err
			}
			r.blocks = r.blocks[1:]
		} else { // rows that were given out share no bytes with those still to be trimmed
			r.data, r.pos = slices.Clone(r.data[r.pos:]), 0
		}
		rows.Data = slices.Clip(r.data)
		rows.Cells = make([]loader.Span, 0, min(len(r.data)/cellHead, mostCells)+len(r.view.Columns))
		for r.pos < len(r.data) && len(rows.Cells) < mostCells && len(rows.Lines) < loader.BatchRows && len(rows.Data) < len(r.data)+loader.BatchBytes {
			r.addRow(&rows)
		}
	}
	rows.Done = 1 - float64(len(r.blocks))/float64(len(r.grid.blocks))
	return rows, nil
}

func (r *Replay) addRow(rows *Rows) {
	first := len(rows.Cells)
	for range r.view.Columns {
		rows.Cells = append(rows.Cells, loader.NullSpan)
	}
	cells, data, pos, blank := rows.Cells[first:], r.data, r.pos, true
	row := binary.LittleEndian.Uint32(data[pos:])
	for pos < len(data) && binary.LittleEndian.Uint32(data[pos:]) == row {
		head := data[pos : pos+cellHead]
		column, kind := int(binary.LittleEndian.Uint16(head[4:])), Kind(head[cellHead-1])
		start := pos + cellHead
		pos = start + int(binary.LittleEndian.Uint32(head[6:]))
		if column >= len(r.places) || r.places[column] < 0 || kind >= Failed && r.view.NoErrors {
			continue
		}
		end := pos
		if r.view.Trim && (mayBeSpace(data[start]) || mayBeSpace(data[end-1])) {
			value := TrimSpace(data[start:end])
			if len(value) == 0 {
				continue
			}
			start = cap(data) - cap(value)
			end, rows.Data[start-1] = start+len(value), byte(kind)
		}
		cells[r.places[column]], blank = loader.Span{Start: uint32(start), End: uint32(end)}, false
	}
	if r.pos = pos; r.merged != nil {
		r.fill(rows, cells, int(row))
	}
	if blank || int(row) < r.grid.area.Top {
		rows.Cells = rows.Cells[:first]
	} else {
		rows.Lines = append(rows.Lines, int64(row)+1)
	}
}

// mayBeSpace reports whether a byte can start or end a space.
func mayBeSpace(c byte) bool { return c <= ' ' || c == 0xc2 || c == 0xa0 }

// fill gives a row the values of the merged cells that reach down into it.
func (r *Replay) fill(rows *Rows, cells []loader.Span, row int) {
	if row <= r.until {
		for place, merged := range r.merged {
			if merged.value != nil && row <= merged.bottom && cells[place] == loader.NullSpan {
				cells[place].Start = uint32(len(rows.Data) + 1)
				rows.Data = append(rows.Data, merged.value...)
				cells[place].End = uint32(len(rows.Data))
			}
		}
	}
	for ; len(r.merges) > 0 && r.merges[0].Top <= row; r.merges = r.merges[1:] {
		area := r.merges[0]
		if area.Top < row || area.Left >= len(r.places) || r.places[area.Left] < 0 {
			continue
		}
		if cell := cells[r.places[area.Left]]; cell != loader.NullSpan {
			r.merged[r.places[area.Left]] = mergedCell{slices.Clone(rows.Data[cell.Start-1 : cell.End]), area.Bottom}
			r.until = max(r.until, area.Bottom)
		}
	}
}
