package loader

import (
	"sync"
	"time"
)

// occupation is what a step spends time on. Where a step's goroutines do several at once, the last of them counts.
type occupation uint8

const (
	working occupation = iota
	awaitingInput
	awaitingReaders
	occupations
)

// stopwatch divides a step's time among its occupations. It is read while it runs.
type stopwatch struct {
	mu     sync.Mutex
	active [occupations]int
	spent  [occupations]time.Duration
	since  time.Time
}

func (w *stopwatch) start(o occupation) { w.change(o, 1) }
func (w *stopwatch) stop(o occupation)  { w.change(o, -1) }

func (w *stopwatch) read() [occupations]time.Duration { return w.change(working, 0) }

func (w *stopwatch) change(o occupation, by int) [occupations]time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	now, current := time.Now(), working
	for other, count := range w.active {
		if count > 0 {
			current = occupation(other)
		}
	}
	if w.active[working] > 0 {
		w.spent[current] += now.Sub(w.since)
	}
	w.since = now
	w.active[o] += by
	return w.spent
}

// Busiest gives the step that has worked longest, and so holds the others up. It takes
// the steps of a Report, or of RunSettings.Progress.
func Busiest(steps []StepReport) (busiest StepReport) {
	for _, step := range steps {
		if step.Working > busiest.Working {
			busiest = step
		}
	}
	return busiest
}
