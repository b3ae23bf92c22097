package convert

import (
	"bytes"
	"context"
	"errors"

	"github.com/ladle-etl/ladle/loader"
)

// checkSources refuses to read one source's doubtful values in the way that only another source has shown.
func (c *Converter) checkSources(ctx context.Context) error {
	column := &c.column
	if column.witness == "" || column.sourcesChecked || len(c.from.Origins) < 2 {
		return nil
	}
	column.sourcesChecked = true
	for _, origin := range c.from.Origins {
		var doubt *loader.Error
		err := origin.Source.Reread(ctx, func(batch *loader.Batch) error {
			for row := range batch.Len() {
				value, _ := batch.Columns[origin.Column].At(row)
				value = bytes.TrimSpace(value)
				switch possible := column.readings(value); {
				case possible != ambiguous && possible != neutral:
					return errSeenEnough
				case possible == neutral, doubt != nil:
				case !c.to.Kind.IsNumber() || column.settled != decimalPoint || !assumesPoint(c.from.Spelling, value):
					doubt = loader.Errorf("%s can be read in two ways, and only %s of another source tells which", loader.Show(string(value)), loader.Show(column.witness)).
						Hintf("Give the field a type and a mask in each source.").At(batch.Place(row))
					doubt.Column = c.from.Name
				}
			}
			return nil
		})
		switch {
		case errors.Is(err, errSeenEnough):
		case err != nil:
			return err
		case doubt != nil:
			return doubt
		}
	}
	return nil
}
