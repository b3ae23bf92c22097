package dimension

import (
	"cmp"
	"context"
	"errors"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
)

// passingLoad is the dimension step: a load that, where another step reads from it,
// then passes its rows on with their keys.
type passingLoad struct {
	*load
	finder *finder // nil where nothing reads from the step
	kept   *loader.Spool
}

func (p *passingLoad) Describe(ctx context.Context, scope *loader.Scope) (loader.Rows, error) {
	rows, err := p.load.Describe(ctx, scope)
	if err != nil || !scope.HasReaders() {
		return rows, err
	}
	p.finder = &finder{scope: scope, misses: noMissLimits(), onMany: "last", memory: defaultLookupMB << 20, limits: usualLookupLimits}
	if p.finder.timeField = -1; p.options.isFeed() {
		if p.finder.timeField, err = findField(scope, p.options.effective); err != nil {
			return rows, err
		}
	}
	// Only a delete, or a row without a key, has no version.
	p.finder.misses.nullWithoutRow, p.finder.misses.unknownKey = true, number(p.options.unknownKey)
	p.kept = scope.Input().Keep()
	if err := p.bindFinder(ctx); err != nil {
		return rows, err
	}
	name := connectors.FreeName(scope.Input().Fields(), cmp.Or(p.options.given.Text("key_field"), p.surrogate().Name))
	return p.finder.describeRows(ctx, []string{name}, nil)
}

func (p *passingLoad) bindFinder(ctx context.Context) error {
	p.finder.keyFields = nil
	for _, c := range p.keys {
		p.finder.keyFields = append(p.finder.keyFields, c.field)
	}
	return p.finder.bind(ctx, &lookupTable{load: p.load, by: p.keys})
}

func (p *passingLoad) Prepare(ctx context.Context, scope *loader.Scope) error {
	if err := p.load.Prepare(ctx, scope); err != nil || p.finder == nil {
		return err
	}
	if err := p.prepareUse(ctx); err != nil {
		return err
	}
	return p.session.Claim(connectors.Claim{Table: p.table, Follower: true, Setup: func(ctx context.Context) error {
		err := p.bindFinder(ctx)
		if err == nil {
			err = p.finder.tryKeyStage(ctx)
		}
		return scope.Blame(err)
	}})
}

func (p *passingLoad) Stream(ctx context.Context, scope *loader.Scope) error {
	if err := p.load.Stream(ctx, scope); err != nil || p.finder == nil {
		return err
	}
	scope.Settle()
	f := p.finder
	err := f.run(ctx, p.kept.Drain(ctx), func(ctx context.Context) error { return f.follow(ctx, leaders{load: p.load}) })
	// What the step has written are versions, and not these rows.
	scope.AddWritten(-f.result.Matched - f.result.Unknown)
	if f.noteMisses(); err != nil || f.result.Matched == 0 {
		return err
	}
	// The load is on record by now, so the use counts as made after it.
	return p.noteUse(ctx, scope.Pipeline())
}

func (p *passingLoad) Close() error {
	var faults []error
	for _, spool := range []*loader.Spool{p.kept, p.spared.keys} {
		if spool != nil {
			faults = append(faults, spool.Close())
		}
	}
	return errors.Join(faults...)
}
