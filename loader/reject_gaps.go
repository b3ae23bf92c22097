package loader

import (
	"context"
	"sync"
)

// Add copies the rows of another batch to one that is being made.
func (b *Batch) Add(other *Batch) {
	if b.Done = other.Done; b.Columns == nil {
		b.Columns = make([]Vector, len(other.Columns))
	}
	for i := range b.Columns {
		for row := range other.Len() {
			b.Columns[i].AppendFrom(&other.Columns[i], row)
		}
	}
	for row := range other.Len() {
		b.AddPlace(other.Place(row))
	}
}

// AppendFrom adds a copy of another vector's value, or of its NULL.
func (v *Vector) AppendFrom(other *Vector, row int) {
	if value, present := other.At(row); present {
		v.Append(value)
	} else {
		v.AppendNull()
	}
}

// scraps joins the small batches that lie between bad rows. A step below may make a round trip for each batch.
type scraps struct {
	mu     sync.Mutex
	byPort map[string]*Batch
	size   int
}

func (s *Scope) sendJoined(ctx context.Context, port string, batch *Batch) error {
	const few = BatchRows / 8
	held := &s.rejects.scraps
	held.mu.Lock()
	defer held.mu.Unlock()
	if batch.Len() >= few || len(batch.Columns) == 0 {
		if err := s.sendScraps(ctx); err != nil {
			return err
		}
		return s.deliver(ctx, port, batch)
	}
	if held.byPort == nil {
		held.byPort = map[string]*Batch{}
	}
	if held.byPort[port] == nil {
		held.byPort[port] = &Batch{}
	}
	held.byPort[port].Add(batch)
	if held.size += batch.Size(); held.size < BatchBytes && held.byPort[port].Len() <= BatchRows-few {
		return ctx.Err()
	}
	return s.sendScraps(ctx)
}

func (s *Scope) sendScraps(ctx context.Context) error {
	held := &s.rejects.scraps
	for port, batch := range held.byPort {
		if err := s.deliver(ctx, port, batch); err != nil {
			return err
		}
	}
	held.byPort, held.size = nil, 0
	return nil
}
