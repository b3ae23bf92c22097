package dimension

import (
	"context"
	"slices"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
)

// firstLoad writes the rows straight into a dimension that has no members. If a
// key comes twice, it takes them all back to the stage, and SQL decides.
type firstLoad struct {
	*load
	hasher    hasher
	images    *connectors.ImageMaker
	writer    *connectors.Writer
	constants []loader.Vector // one value each, for the columns that Ladle fills
	seen      map[uint64]struct{}
	taken     []int64 // the positions of the rows written
	digest    int64
	repeated  bool
	stopFlow  func() // nil until the rows are many
}

func (l *load) canGoDirect() bool {
	return l.survey.rows == 0 && !l.survey.keyedSpecial && !l.scope.DryRun() && l.keySource() == countedKeys && l.canHashKeys() &&
		len(l.with(Carry, Previous)) == 0 && l.table.NoRollback == nil
}

func (l *load) newFirstLoad(ctx context.Context) (sieve, error) {
	f := &firstLoad{
		load: l, seen: map[uint64]struct{}{}, images: connectors.NewImageMaker(plain(l.keys)),
		hasher: newHasher(l.layout),
	}
	columns := []*column{l.surrogate()}
	for _, role := range managedRoles[1:] {
		c := l.managed[role]
		if c == nil {
			continue
		}
		var constant loader.Vector
		if value := l.firstVersionValue(c); value.Valid {
			constant.AppendString(value.String)
		} else {
			constant.AppendNull()
		}
		columns, f.constants = append(columns, c), append(f.constants, constant)
	}
	f.writer = l.session.NewWriter("add the members", l.table.Name, plain(slices.Concat(columns, l.fed())))
	return f, l.addUnknownMember(ctx)
}

func (f *firstLoad) sift(ctx context.Context, batch *loader.Batch, positions []int64) ([]int, error) {
	for row := 0; row < batch.Len() && !f.repeated; row++ {
		image, _ := f.images.Image(batch.Columns[:len(f.keys)], row)
		before := len(f.seen)
		f.seen[f.hasher.key(image)] = struct{}{}
		f.repeated = len(f.seen) == before
	}
	keys := make([]int64, batch.Len())
	if f.repeated {
		rest := make([]int, batch.Len())
		for row := range rest {
			rest[row] = row
		}
		return rest, nil
	}
	for row := range keys {
		keys[row] = f.keyOf(len(f.taken) + row)
	}
	f.taken = append(f.taken, positions...)
	if f.stopFlow == nil && len(f.taken) > worthAConnection {
		f.stopFlow = f.session.FlowLog(ctx)
	}
	f.digest += f.undoLog.digester.sum(batch)
	if err := f.checkRoom(int64(len(f.taken))); err != nil {
		return nil, err
	}
	columns := []loader.Vector{connectors.NumberVector(keys)}
	for _, constant := range f.constants {
		columns = append(columns, loader.Vector{Data: constant.Data, Spans: slices.Repeat(constant.Spans, batch.Len())})
	}
	return nil, f.writer.Write(ctx, batch.With(append(columns, batch.Columns...)))
}

func (f *firstLoad) keyOf(row int) int64 { return f.highestKey() + int64(row) + 1 }

func (f *firstLoad) finish(ctx context.Context) error {
	if err := f.writer.Flush(ctx); err != nil {
		return err
	}
	if !f.repeated {
		f.intake.direct, f.intake.digest, f.intake.noRepeats = int64(len(f.taken)), f.digest, true
		return nil
	}
	if len(f.taken) == 0 {
		return nil
	}
	err := f.restage(ctx, func(yield func(mark) bool) {
		for row, position := range f.taken {
			if !yield(mark{position: position, key: f.keyOf(row)}) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	return f.exec(ctx, f.statement("take back the rows that were added too soon", "delete from {dimension} where {column} > {highest}",
		"column", f.Quote(f.surrogate().Name), "highest", number(f.highestKey())))
}

func (f *firstLoad) stop() {
	f.writer.Stop()
	if f.stopFlow != nil {
		f.stopFlow()
	}
}
