package sets

import (
	"context"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steps/sets/keys"
)

// ascending orders rows by parts, with NULL first.
func ascending(parts []*keys.Part) (order keys.Order) {
	for _, part := range parts {
		order = append(order, &keys.Term{Part: part, NullsFirst: true})
	}
	return order
}

// sendMatched passes on joined rows that have one of the first input.
func (j *joinStep) sendMatched(ctx context.Context, joined *loader.Batch) error {
	if j.sorter == nil {
		return j.scope.Send(ctx, joined)
	}
	order, err := j.firstOrder.Encode(ctx, joined)
	if err == nil {
		sortRows(j.store, j.sorter, joined, &order)
	}
	return err
}

// sendSorted passes on the rows that were held back to be put in order.
func (j *joinStep) sendSorted(ctx context.Context) error {
	if j.sorter == nil {
		return nil
	}
	return replay(ctx, j.store, j.sorter.Read(), len(j.scope.Input().Fields())+len(j.wanted), j.scope.Send)
}
