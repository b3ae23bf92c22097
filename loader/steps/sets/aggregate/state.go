package aggregate

import (
	"slices"
	"unsafe"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steps/sets/keys"
)

// Skip is the slot of a row that is to be left out.
const Skip = keys.Absent

// State is what a call knows of each of some groups. A group has a slot, counted from zero.
type State interface {
	// Grow makes room for so many slots in all.
	Grow(slots int)
	// Add takes rows whose columns are the call's inputs, each for its slot.
	Add(slots []int32, rows *loader.Batch) error
	// Result appends a slot's result. Unless the call may be running, it is asked for
	// each slot in turn, after the last Add.
	Result(slot int32, out *loader.Vector) error
	// Size is about the number of bytes in use, beside those of its budget.
	Size() int
}

// perSlot is the part of a state that is one value for each slot.
type perSlot[T any] struct{ at []T }

func (p *perSlot[T]) Grow(slots int) { p.at = append(p.at, make([]T, slots-len(p.at))...) }
func (p *perSlot[T]) Size() int      { return cap(p.at) * int(unsafe.Sizeof(*new(T))) }

// Run adds rows one at a time, and appends the result after each.
func Run(state State, slots []int32, rows *loader.Batch, out *loader.Vector) error {
	*out = loader.NewVector(len(slots), 8*len(slots))
	one := rows.With(slices.Clone(rows.Columns))
	for row, slot := range slots {
		for i := range one.Columns {
			one.Columns[i].Spans = rows.Columns[i].Spans[row : row+1]
		}
		err := state.Add(slots[row:row+1], one)
		if err == nil {
			err = state.Result(slot, out)
		}
		if err != nil {
			return loader.Errors(err)[0].At(rows.Place(row))
		}
	}
	return nil
}
