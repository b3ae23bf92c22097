package job

import (
	"context"
	"log/slog"
	"sync"
)

// recorder writes to a journal, and never lets its failure stop a run.
type recorder struct {
	journal Journal // nil for none
	log     *slog.Logger

	mu      sync.Mutex
	record  Record
	begun   bool
	backlog []Entry
	warned  bool
}

// add stores entries, and whatever could not be stored before. A run that is being stopped still records that.
func (r *recorder) add(ctx context.Context, entries ...Entry) {
	if r.journal == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.backlog = append(r.backlog, entries...)
	r.warn(r.flush(context.WithoutCancel(ctx)))
}

func (r *recorder) flush(ctx context.Context) error {
	if !r.begun {
		if err := r.journal.Begin(ctx, r.record); err != nil {
			return err
		}
		r.begun = true
	}
	if len(r.backlog) > 0 {
		if err := r.journal.Append(ctx, r.backlog); err != nil {
			return err
		}
	}
	r.backlog = nil
	return nil
}

func (r *recorder) end(ctx context.Context, report *Report) {
	if r.add(ctx); r.begun {
		r.warn(r.journal.End(context.WithoutCancel(ctx), report))
	}
}

func (r *recorder) warn(err error) {
	if err != nil && !r.warned {
		r.warned = true
		r.log.Warn("the job goes on although its progress cannot be recorded, so --resume might repeat tasks: " + err.Error())
	}
}
