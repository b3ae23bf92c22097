package sets

import (
	"context"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steps/sets/keys"
	"github.com/ladle-etl/ladle/loader/steps/sets/spill"
)

// hashedGroups finds each row's group by its key. Once its table is full, the groups in it
// still take their rows, and the rows of all others are dealt to piles, each of which is
// later grouped in the same way. So no state is ever written out, and a frequent key
// costs no more than a rare one.
type hashedGroups struct {
	*table
	to     keyedSink
	round  int
	index  keys.Index
	piles  *spill.Piles
	groups []int32
}

func (h *hashedGroups) add(_ context.Context, rows keyed) error {
	// A row can open a group of very many cells, so the table is measured often enough for those.
	const cellsAtOnce = 16 * loader.BatchRows
	for from, step := 0, max(cellsAtOnce/h.cells(), 1); from < rows.Len(); from += step {
		if err := h.addFew(rows.slice(from, min(from+step, rows.Len()))); err != nil {
			return err
		}
	}
	return nil
}

func (h *hashedGroups) addFew(rows keyed) error {
	h.groups = h.index.Find(&rows.keys, h.groups)
	for row, group := range h.groups {
		switch {
		case group != keys.Absent:
		case h.piles != nil:
			h.piles.Add(rows.record(h.store, row, &h.scratch))
		default:
			key, _ := rows.keys.At(row)
			var isNew bool
			if h.groups[row], isNew = h.index.Put(key, nil); isNew {
				h.open(rows, row)
			}
		}
	}
	_, err := h.table.add(rows, h.groups)
	if h.piles == nil && h.index.Size()+h.size() > h.budget/2 {
		h.piles = h.store.NewPiles(h.budget, h.round)
	}
	return err
}

func (h *hashedGroups) end(ctx context.Context) error {
	// The groups of the table all appeared before any of the piles.
	if err := h.emit(ctx, h.to); err != nil || h.piles == nil {
		return err
	}
	h.heads, h.refs, h.index = spill.Arena{}, nil, keys.Index{}
	h.piles.End()
	results, err := h.piles.Work(h.budget, func(budget int) func(int) ([]*spill.Tape, error) {
		worker := &hashedGroups{table: h.newTable(h.store, budget)}
		return func(pile int) ([]*spill.Tape, error) { return worker.groupPile(ctx, h.piles.Tapes[pile], 1) }
	})
	if err != nil {
		return err
	}
	return replay(ctx, h.store, h.store.Merge(results), h.resultWidth(), func(ctx context.Context, groups *loader.Batch) error {
		return h.to(ctx, keyed{Batch: groups})
	})
}

// groupPile gives tapes of groups, each in the order of their ordinals.
func (h *hashedGroups) groupPile(ctx context.Context, pile *spill.Tape, round int) ([]*spill.Tape, error) {
	h.index.Reset()
	h.round, h.piles = round, nil
	if err := readKeyed(ctx, h.store, pile.Drain(), h.width(), h.add); err != nil {
		return nil, err
	}
	results := []*spill.Tape{h.store.NewTape()}
	var ordinal, row []byte
	err := h.emit(ctx, func(_ context.Context, groups keyed) error {
		for i := range groups.Len() {
			ordinal, row = groups.ordinals[i].AppendTo(ordinal[:0]), h.store.AppendRow(row[:0], groups.Batch, i)
			results[0].Add(ordinal, row)
		}
		return nil
	})
	if results[0].End(); err != nil || h.piles == nil {
		return results, err
	}
	h.piles.End()
	for _, pile := range h.piles.Tapes {
		more, err := h.groupPile(ctx, pile, round+1)
		if err != nil {
			return nil, err
		}
		results = append(results, more...)
	}
	return results, nil
}

// adjacentGroups starts a group wherever the key changes.
type adjacentGroups struct {
	*table
	to keyedSink
	// added, if set, is shown rows with their groups, counted from first, and with what table.add gave.
	added  func(rows keyed, first spill.Ordinal, groups []int32, perRow []loader.Vector)
	last   lastKey
	first  spill.Ordinal
	groups []int32
}

func (a *adjacentGroups) add(ctx context.Context, rows keyed) error {
	from, full := 0, a.size() > a.budget/8
	for row := range rows.Len() {
		if a.last.differs(&rows.keys, row) {
			if full || len(a.refs)*a.cells() >= loader.BatchRows {
				if err := a.take(rows.slice(from, row)); err != nil {
					return err
				}
				if err := a.end(ctx); err != nil {
					return err
				}
				from, full = row, false
			}
			a.open(rows, row)
		}
		a.groups = append(a.groups, int32(len(a.refs)-1))
	}
	return a.take(rows.slice(from, rows.Len()))
}

func (a *adjacentGroups) take(rows keyed) error {
	perRow, err := a.table.add(rows, a.groups)
	if err == nil && a.added != nil {
		a.added(rows, a.first, a.groups, perRow)
	}
	a.groups = a.groups[:0]
	return err
}

func (a *adjacentGroups) end(ctx context.Context) error {
	a.first += spill.Ordinal(len(a.refs))
	return a.emit(ctx, a.to)
}
