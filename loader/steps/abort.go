package steps

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/expr"
	"github.com/ladle-etl/ladle/loader/typing"
)

func abortSpec() *loader.Spec {
	return &loader.Spec{
		Kind: "abort", Category: "Flow", Summary: "Fails the run when a row meets a condition.",
		Help:    "The run rolls back, and its error names the row. Until then, all rows are passed on.",
		Example: "- abort: {when: amount < 0, message: negative amount, fields: [order_id, amount]}",
		Inputs:  loader.OneInput, Ports: mainPort(),
		Options: []loader.Option{
			{Name: "when", Type: loader.ExpressionOption, Default: "true", Help: "The condition, as in SQL. Unless given, any row meets it."},
			{Name: "allow", Type: loader.IntegerOption, Help: "How many rows may meet it before the run fails."},
			{Name: "message", Type: loader.TextOption, Help: "The text of the error."},
			{Name: "fields", Type: loader.ListOption, Of: loader.FieldOption, Help: "The fields to show with it. Unless given, all."},
			typing.ZoneOption(),
		},
		New: func(options *loader.Options) (loader.Step, error) {
			when, err := parseFormula(options, "when", "", options.Text("when"))
			zone, zoneErr := typing.ReadZone(options)
			return &abort{when: when, zone: zone}, errors.Join(err, zoneErr)
		},
	}
}

type abort struct {
	when      formula
	zone      *time.Location
	condition *expr.Condition
	shown     shownFields
}

func (a *abort) Describe(_ context.Context, scope *loader.Scope) (loader.Rows, error) {
	var faults [2]error
	a.condition, faults[0] = a.when.condition(scope, a.zone)
	a.shown, faults[1] = findShownFields(scope)
	return sameRows(scope), errors.Join(faults[:]...)
}

func (a *abort) Stream(ctx context.Context, scope *loader.Scope) error {
	options := scope.Options()
	allowed, reason := options.Int("allow"), "a row reached the step"
	if options.Has("when") {
		reason = "a row meets " + a.when.String()
	}
	var rows []int
	return transform(ctx, scope, func(batch *loader.Batch) (*loader.Batch, error) {
		met, err := a.condition.Test(ctx, batch)
		if rows = where(rows[:0], met, true); err != nil || len(rows) <= allowed {
			allowed -= len(rows)
			return batch, err
		}
		row := rows[allowed]
		fault := loader.Errorf("%s", cmp.Or(options.Text("message"), reason)).At(batch.Place(row)).Hintf("The row: %s.", a.shown.describe(batch, row))
		if n := options.Int("allow"); n > 0 {
			fault = fault.Hintf("%s It came after the %d that are allowed.", fault.Hint, n)
		}
		return nil, fault
	})
}
