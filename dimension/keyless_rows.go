package dimension

import (
	"context"
	"slices"

	"github.com/ladle-etl/ladle/loader"
)

func lacksKey(keys []loader.Vector, row int) bool {
	return !slices.ContainsFunc(keys, func(part loader.Vector) bool { return part.Spans[row].Start < part.Spans[row].End })
}

// withoutKeyless leaves out the rows that have no key, and counts them.
func (l *load) withoutKeyless(batch *loader.Batch) *loader.Batch {
	keys := batch.Columns[:len(l.keys)]
	if !slices.ContainsFunc(keys[0].Spans, func(span loader.Span) bool { return span.Start >= span.End }) {
		return batch
	}
	var keyed []int
	for row := range batch.Len() {
		if !lacksKey(keys, row) {
			keyed = append(keyed, row)
		}
	}
	l.intake.keyless += int64(batch.Len() - len(keyed))
	return batch.Pick(keyed)
}

// unstageKeyless is withoutKeyless for rows that the database has staged.
func (l *load) unstageKeyless(ctx context.Context, isEmpty string) (err error) {
	l.intake.keyless, err = l.session.Exec(ctx, l.statement("leave out the rows without a key", "delete from {stage} where {empty}", "empty", isEmpty))
	l.intake.staged, l.intake.read = l.intake.staged-l.intake.keyless, l.intake.read-l.intake.keyless
	return err
}
