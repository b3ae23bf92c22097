package loader

import (
	"context"
	"iter"
	"slices"
)

// linkFollowers gives each step its leaders, but none that would have to wait for
// the step itself. Of two that would follow each other, the one written first leads.
func linkFollowers(nodes []*node) {
	for _, n := range slices.Backward(nodes) {
		for _, other := range nodes {
			if n.spec.Follows == nil || other == n || !n.spec.Follows(n.options, other.spec, other.options) {
				continue
			}
			if other.waitsFor(n, map[*node]bool{}) {
				n.trailers = append(n.trailers, other)
			} else {
				n.leaders = append(n.leaders, link{node: other})
			}
		}
	}
}

func (n *node) waitsFor(other *node, seen map[*node]bool) bool {
	if n == other || seen[n] {
		return n == other
	}
	seen[n] = true
	return slices.ContainsFunc(n.before(), func(source link) bool { return source.node.waitsFor(other, seen) })
}

// before lists the steps that go through each phase ahead of this one.
func (n *node) before() []link { return slices.Concat(n.from, n.leaders) }

// Leaders are the steps that this one follows (see Spec.Follows). They go through
// Describe and Prepare ahead of it.
func (s *Scope) Leaders() []*Scope {
	return slices.DeleteFunc(slices.Clone(s.run.scopes), func(other *Scope) bool {
		return !slices.Contains(s.node.leaders, link{node: other.node})
	})
}

// Trailers are the steps that this one would follow, if they did not wait for it.
func (s *Scope) Trailers() []*Scope {
	return slices.DeleteFunc(slices.Clone(s.run.scopes), func(other *Scope) bool { return !slices.Contains(s.node.trailers, other.node) })
}

// Step gives the step, from its Describe on.
func (s *Scope) Step() Step { return s.step }

// Pipeline is the name of the pipeline.
func (s *Scope) Pipeline() string { return s.run.pipeline }

// Kind is the kind of the step.
func (s *Scope) Kind() string { return s.node.spec.Kind }

// Options gives the step's options.
func (s *Scope) Options() *Options { return s.node.options }

// HasReaders reports whether any step reads this one's good rows.
func (s *Scope) HasReaders() bool { return len(s.Below()) > 0 }

// Settle lets the step's followers go on, before its Stream has returned.
func (s *Scope) Settle() { s.settling.Do(func() { close(s.settled) }) }

// BatchesAfterLeaders is Input().Batches, which yields nothing and does not end until
// every leader has settled or ended well. Meanwhile it spools, as a leader may share its source.
func (s *Scope) BatchesAfterLeaders(ctx context.Context) iter.Seq2[*Batch, error] {
	return func(yield func(*Batch, error) bool) {
		early := NewSpool()
		defer early.Close()
		if err := s.spoolUntilSettled(ctx, early); err != nil {
			yield(nil, err)
			return
		}
		for _, batches := range []iter.Seq2[*Batch, error]{early.Drain(ctx), s.Input().Batches(ctx)} {
			for batch, err := range batches {
				if !yield(batch, err) || err != nil {
					return
				}
			}
		}
	}
}

func (s *Scope) spoolUntilSettled(ctx context.Context, spool *Spool) error {
	s.watch.start(awaitingInput)
	defer s.watch.stop(awaitingInput)
	for _, leader := range s.Leaders() {
		for batch, err := range s.Input().Batches(ctx) {
			if err == nil {
				err = spool.Add(batch)
			}
			if err != nil {
				return err
			}
			if leader.isSettled() {
				break
			}
		}
		select {
		case <-leader.settled:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (s *Scope) isSettled() bool {
	select {
	case <-s.settled:
		return true
	default:
		return false
	}
}

// Drain ends the spool and yields what it holds.
func (s *Spool) Drain(ctx context.Context) iter.Seq2[*Batch, error] {
	return func(yield func(*Batch, error) bool) {
		s.End()
		for {
			batch, err := s.Next(ctx)
			if batch == nil && err == nil || !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

// Shared gives the run's one value of a type, which starts as the zero value.
func Shared[T any](s *Scope) *T {
	value, _ := s.run.shared.LoadOrStore((*T)(nil), new(T))
	return value.(*T)
}
