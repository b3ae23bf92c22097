package script

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/ladle-etl/ladle/loader"
)

const (
	maxEngines = 8
	leastShare = 256 // rows that are worth another engine
)

type step struct {
	options  *loader.Options
	dialect  dialect
	limits   limits
	declared []loader.Field

	input, fields []loader.Field
	declaredNames *loader.NameIndex
	places        []int // of the declared fields, among all
	plan          *plan
}

func (s *step) Describe(_ context.Context, scope *loader.Scope) (rows loader.Rows, err error) {
	s.input, s.declaredNames = scope.Input().Fields(), loader.NewNameIndex(loader.FieldNames(s.declared))
	s.fields = slices.Clone(s.input)
	names := loader.NewNameIndex(loader.FieldNames(s.input))
	for _, field := range s.declared {
		place := names.Find(field.Name)
		if place < 0 {
			place, s.fields = len(s.fields), append(s.fields, field)
		} else if slices.Contains(s.places, place) {
			return rows, s.options.Invalidf("fields", "fields names %s twice", s.input[place].Name)
		}
		s.fields[place], s.places = loader.Field{Name: s.fields[place].Name, Type: field.Type}, append(s.places, place)
	}
	s.plan, err = s.dialect.plan(s.input, s.declared)
	return loader.Rows{Fields: s.fields}, err
}

func (s *step) Stream(ctx context.Context, scope *loader.Scope) error {
	engines := make([]*engine, 1)
	if s.plan.independent {
		engines = make([]*engine, min(runtime.GOMAXPROCS(0), maxEngines))
	}
	for i := range engines {
		var err error
		if engines[i], err = newEngine(ctx, s, scope); err != nil {
			return err
		}
	}
	defer s.limits.watch(ctx, engines, !s.plan.independent)()
	if err := engines[0].runOnce(s.plan.start); err != nil {
		return err
	}
	for batch, err := range scope.Input().Batches(ctx) {
		if err == nil {
			err = share(batch, engines[:min(len(engines), batch.Len()/leastShare+1)])
		}
		if err != nil {
			return err
		}
	}
	return engines[0].runOnce(s.plan.end)
}

// share gives each engine a stretch of the batch, and sends what they make in order.
func share(batch *loader.Batch, engines []*engine) error {
	faults := make([]error, len(engines))
	var group sync.WaitGroup
	for i, e := range slices.Backward(engines) {
		e.batch, e.row = batch.Slice(batch.Len()*i/len(engines), batch.Len()*(i+1)/len(engines)), 0
		if i > 0 {
			group.Go(func() { faults[i] = e.runRows() })
		} else {
			faults[i] = e.runRows()
		}
	}
	group.Wait()
	for i, e := range engines {
		if err := e.finish(faults[i]); err != nil {
			return err
		}
	}
	return nil
}

// finish takes an engine through the rest of its rows, given why it last stopped.
func (e *engine) finish(fault error) error {
	for ; ; fault = e.runRows() {
		if fault != nil {
			if err := e.reject(fault); err != nil {
				return err
			}
			e.row++
		}
		done := e.row == e.batch.Len()
		if done || e.made.full() {
			if err := e.flush(); err != nil || done {
				return err
			}
		}
	}
}

// reject offers the current row alone to `on_error`. A script has effects, so no row may be run a second time.
func (e *engine) reject(fault error) error {
	blame, ok := errors.AsType[*loader.RowError](fault)
	if !ok {
		return fault
	}
	blame.Row = 0
	return e.scope.Sift(e.ctx, e.batch.Slice(e.row, e.row+1), func(rest *loader.Batch) error {
		if rest.Len() == 0 {
			return nil
		}
		return fault
	})
}
