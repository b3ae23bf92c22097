package dimension

import (
	"context"
	"errors"
	"slices"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
)

// spared are the members whose rows the step rejected. They are in the source, so `missing: close` leaves them open.
type spared struct {
	table   *connectors.Table // nil where no member is closed, or no row rejected
	keys    *loader.Spool
	unknown bool // a rejected row has no key that can be read, so it may be any member's
}

func (l *load) makeSpared(ctx context.Context) error {
	if !l.options.closeMissing || !l.scope.Rejects() {
		return nil
	}
	m := scratchMaker{load: l}
	l.spared = spared{table: m.add(ctx, "spared", plain(l.keys)), keys: loader.NewSpool()}
	return m.err
}

// readRows makes rows for the stage. Where it blames a row, it has changed nothing but the spared members.
func (l *load) readRows(ctx context.Context, source *loader.Batch) (*loader.Batch, error) {
	now, earliest := l.timing.now, l.timing.earliest
	batch, err := l.reader.read(ctx, source)
	if err == nil && l.options.skipsKeyless {
		batch = l.withoutKeyless(batch)
	} else if err == nil {
		err = l.checkKeys(batch)
	}
	blamed, isRow := errors.AsType[*loader.RowError](err)
	if isRow && l.options.isFeed() {
		l.timing.now, l.timing.earliest = now, earliest
	}
	// Each row that is rejected comes first in the end.
	if isRow && l.spared.table != nil && blamed.Row == 0 {
		if err := l.spareMember(ctx, source.Pick([]int{0})); err != nil {
			return nil, err
		}
	}
	return batch, err
}

func (l *load) spareMember(ctx context.Context, row *loader.Batch) error {
	s := &l.spared
	key, err := l.reader.always.First(len(l.keys)).Fit(ctx, row)
	if s.unknown = s.unknown || err != nil || l.checkKeys(key) != nil; s.unknown {
		return ctx.Err()
	}
	return s.keys.Add(key)
}

// spareRejected takes back the planned closings that rejected rows may have caused.
func (l *load) spareRejected(ctx context.Context) error {
	if !l.options.closeMissing {
		return nil
	}
	// Above this step a row's key is not known: a later step may have made it.
	lacking := slices.ContainsFunc(l.scope.RejectersAbove(), func(above *loader.Scope) bool { return above.Rejected() > 0 })
	if lacking || l.spared.unknown {
		open, err := l.session.Exec(ctx, l.statement("close no member, as rejected rows may be theirs", "delete from {edits} where ladle_action = '"+closed+"'"))
		if open > 0 {
			l.scope.Notef("members that the source lacks, and that stay open because rejected rows may be theirs: %d", open)
		}
		return err
	}
	if l.scope.Rejected() == 0 {
		return nil
	}
	if err := l.stageSpared(ctx); err != nil {
		return err
	}
	// A dialect may need to be told what finds a row.
	edits := *l.scratch.edits
	edits.PrimaryKey = []string{l.session.NewName("ladle_key")}
	open, err := l.session.Exec(ctx, connectors.Statement{
		Purpose: "do not close the members whose rows were rejected", Join: connectors.HashedJoin,
		SQL: l.DeleteJoin(&edits, l.session.Quote(l.spared.table.Name), connectors.And(l.withAnyNulls().sameKey("d", "e"), "d.ladle_action = '"+closed+"'")),
	})
	if open > 0 {
		l.scope.Notef("members that stay as they are, because their rows were rejected: %d", open)
	}
	return err
}

func (l *load) stageSpared(ctx context.Context) error {
	writer := l.session.NewWriter("stage the keys of rejected rows", l.spared.table.Name, l.spared.table.Columns)
	defer writer.Stop()
	for batch, err := range l.spared.keys.Drain(ctx) {
		if err == nil {
			err = writer.Write(ctx, batch)
		}
		if err != nil {
			return err
		}
	}
	return writer.Flush(ctx)
}
