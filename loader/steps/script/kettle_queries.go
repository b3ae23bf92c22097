package script

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
)

// queryFunction is how a Kettle script asks a database.
const queryFunction = "fireToDB"

// query gives rows as arrays. As in Kettle, it has a connection of its own, and so does not see what the run has yet to commit.
func (e *engine) query(connection, text string) (goja.Value, error) {
	ctx := e.ctx
	if e.limits.time > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, e.limits.time) // it may wait for a lock of its own run
		defer cancel()
	}
	if e.askers[connection] == nil {
		asker, err := e.scope.ConnectToAsk(e.ctx, connection)
		if err != nil {
			return nil, err
		}
		e.askers[connection] = asker
	}
	var rows []any
	err := e.askers[connection].Ask(ctx, text, func(fields []loader.Field, batch *loader.Batch) error {
		for row := range batch.Len() {
			cells := make([]any, len(fields))
			for i := range fields {
				if value, given := batch.Columns[i].At(row); given {
					cells[i] = queriedValue(string(value), convert.Claimed(&fields[i]))
				}
			}
			rows = append(rows, e.vm.NewArray(cells...))
		}
		return nil
	})
	return e.vm.NewArray(rows...), err
}

// queriedValue gives dates, and numbers that JavaScript would round, as the text that JDBC's objects have.
func queriedValue(text string, kind loader.Kind) any {
	switch number, err := strconv.ParseFloat(text, 64); {
	case kind == loader.Boolean:
		return text == "1"
	case kind.IsNumber() && err == nil && (kind == loader.Float || len(strings.Trim(text, "-.0")) <= sureDigits):
		return number
	case kind == loader.Timestamp && !strings.Contains(text, "."):
		return text + ".0"
	}
	return text
}

// Close implements io.Closer.
func (s *step) Close() error {
	var faults []error
	for _, asker := range s.askers {
		faults = append(faults, asker.Close())
	}
	clear(s.askers)
	return errors.Join(faults...)
}
