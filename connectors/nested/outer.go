package nested

import (
	"context"
	"slices"

	"github.com/ladle-etl/ladle/connectors/text"
	"github.com/ladle-etl/ladle/loader"
)

// promise is the value of an outer field for the rows in one node. It may stand after
// them in the document, and is known at the latest when that node ends.
type promise struct {
	start int32 // the node
	kept  bool
	value []byte // nil for NULL
}

// outerValues are a field's promises for the nodes around the present row, the outermost first.
type outerValues []*promise

// startOf gives the node at which an outer field's path starts, or -1.
func (p *plan) startOf(t *tree, f *field, row int32) int32 {
	n := row
	if f.depth != anyDepth {
		for int(t.nodes[n].depth) > f.depth {
			n = t.nodes[n].parent
		}
		return n
	}
	up := f.up
	if p.unwrap && t.nodes[row].inArray && p.rows[len(p.rows)-1].target != toItem {
		up++
	}
	for ; n >= 0 && (up > 0 || f.ancestor != nil && !f.ancestor.matches(t, n)); up-- {
		n = t.nodes[n].parent
	}
	return n
}

// addOuter notes which promises fill the outer fields of the next row.
func (c *collector) addOuter(t *tree, row int32) error {
	for i, index := range c.plan.outer {
		f := &c.plan.fields[index]
		start := c.plan.startOf(t, f, row)
		if start < 0 {
			continue
		}
		known := slices.DeleteFunc(c.around[i], func(p *promise) bool { return p.kept && t.end(p.start) <= row })
		at := slices.IndexFunc(known, func(p *promise) bool { return p.start == start })
		if at < 0 {
			at, known = len(known), append(known, &promise{start: start})
			if err := c.settle(t, index, known[at]); err != nil {
				return err
			}
		}
		c.around[i] = known
		c.queue.owe(index, len(c.lines), known[at])
	}
	return nil
}

// settle keeps a promise if nothing that is still to come can change its value.
func (c *collector) settle(t *tree, index int, p *promise) error {
	f := &c.plan.fields[index]
	m := t.match(f.steps, p.start)
	unsure := func(s step) bool {
		return s.needs()&needsSiblings != 0 || c.plan.syntax == JSONPath && (s.several || s.deep)
	}
	if t.nodes[p.start].end == 0 && (m.count == 0 || f.aim == showCount || slices.ContainsFunc(f.steps, unsure)) {
		return nil
	}
	if fault := c.count(t, index, m); fault != nil {
		return fault.At(loader.Place{Line: t.nodes[m.node].line})
	}
	if p.kept = true; m.count > 0 || f.aim == showCount {
		if data, span := c.appendValue(nil, t, f, m); span != loader.NullSpan {
			p.value = text.Composed(data[span.Start:span.End])
		}
	}
	return nil
}

func (c *collector) passed(t *tree, n int32) error {
	for i, index := range c.plan.outer {
		for _, p := range c.around[i] {
			if p.start == n && !p.kept {
				if err := c.settle(t, index, p); err != nil {
					return err
				}
			}
		}
		c.around[i] = slices.DeleteFunc(c.around[i], func(p *promise) bool { return p.start >= n })
	}
	return nil
}

// debt is a run of rows in one column that a promise fills.
type debt struct {
	column, from, to int
	*promise
}

// queue sends batches in order, each once its promises are kept. Those that wait go to disk past a budget.
type queue struct {
	send    func(*loader.Batch) error
	debts   []debt // of the batch that is being filled
	latest  []int  // for each column, its last debt
	owed    int    // the bytes that the debts are known to add
	waiting [][]debt
	spool   *loader.Spool
}

func (q *queue) owe(column, row int, p *promise) {
	if at := q.latest[column]; at < len(q.debts) && q.debts[at].promise == p && q.debts[at].to == row {
		q.debts[at].to++
		return
	}
	q.owed += len(p.value)
	q.latest[column], q.debts = len(q.debts), append(q.debts, debt{column, row, row + 1, p})
}

func (q *queue) add(batch *loader.Batch) error {
	unpaid := slices.Clone(pay(batch, q.debts))
	q.debts, q.owed = q.debts[:0], 0
	if err := q.drain(); err != nil {
		return err
	}
	if len(unpaid) == 0 && len(q.waiting) == 0 {
		return q.send(batch)
	}
	if q.spool == nil {
		q.spool = loader.NewSpool()
	}
	q.waiting = append(q.waiting, unpaid)
	return q.spool.Add(batch)
}

func (q *queue) drain() error {
	for len(q.waiting) > 0 && !slices.ContainsFunc(q.waiting[0], func(d debt) bool { return !d.kept }) {
		batch, err := q.spool.Next(context.Background()) // it has a batch, so it does not wait
		if err != nil {
			return err
		}
		pay(batch, q.waiting[0])
		q.waiting = q.waiting[1:]
		if err := q.send(batch); err != nil {
			return err
		}
	}
	return nil
}

func (q *queue) close() {
	if q.spool != nil {
		_ = q.spool.Close()
	}
}

// pay fills in the promises that are kept, and gives the other debts.
func pay(batch *loader.Batch, debts []debt) []debt {
	return slices.DeleteFunc(debts, func(d debt) bool {
		if column := &batch.Columns[d.column]; d.kept && d.value != nil {
			span := loader.Span{Start: uint32(len(column.Data)), End: uint32(len(column.Data) + len(d.value))}
			column.Data = append(column.Data, d.value...)
			for row := d.from; row < d.to; row++ {
				column.Spans[row] = span
			}
		}
		return d.kept
	})
}
