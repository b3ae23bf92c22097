package aggregate

import (
	"bytes"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steps/sets/spill"
)

// rule says which of a group's values is its result.
type rule uint8

const (
	firstValue rule = iota
	lastValue
	lowestKey
	onlyKey
)

// choice is a value and its key, one after the other in a record that may be longer.
type choice struct {
	ref          spill.Ref
	keyEnd, end  uint32
	made, isNull bool
}

// choices keeps one value for each slot.
type choices struct {
	perSlot[choice]
	rule      rule
	withNulls bool
	column    string
	records   spill.Arena
	scratch   []byte
}

func (c *choices) Size() int { return c.perSlot.Size() + c.records.Size() }

func (c *choices) Add(slots []int32, rows *loader.Batch) error {
	for row, slot := range slots {
		value, ok := rows.Columns[0].At(row)
		counts := ok
		if c.withNulls {
			_, counts = rows.Columns[len(rows.Columns)-1].At(row)
			counts = counts || len(rows.Columns) == 1
		}
		if slot == Skip || !counts {
			continue
		}
		var key []byte
		if c.rule >= lowestKey {
			key, _ = rows.Columns[1].At(row)
		}
		at := &c.at[slot]
		var room []byte
		if at.made {
			_, room = c.records.At(at.ref)
			switch order := bytes.Compare(key, room[:at.keyEnd]); {
			case c.rule == onlyKey && order != 0:
				fault := loader.Errorf("%s differs from %s in an earlier row, and there is room for only one", loader.Show(string(value)), loader.Show(string(room[at.keyEnd:at.end])))
				fault.Column = c.column
				return fault.At(rows.Place(row)).Hintf("Say what to make of several, with a function such as sum, max, first or last.")
			case c.rule != lastValue && order >= 0:
				continue
			}
		}
		if size := len(key) + len(value); !at.made || size > len(room) {
			// Growing by half bounds what is left behind by a multiple of the longest value.
			c.scratch = append(c.scratch[:0], make([]byte, size+len(room)/2)...)
			at.ref = c.records.Add(nil, c.scratch)
			_, room = c.records.At(at.ref)
		}
		at.keyEnd = uint32(copy(room, key))
		at.end, at.made, at.isNull = at.keyEnd+uint32(copy(room[at.keyEnd:], value)), true, !ok
	}
	return nil
}

func (c *choices) Result(slot int32, out *loader.Vector) error {
	if at := &c.at[slot]; at.made && !at.isNull {
		_, room := c.records.At(at.ref)
		out.Append(room[at.keyEnd:at.end])
	} else {
		out.AppendNull()
	}
	return nil
}
