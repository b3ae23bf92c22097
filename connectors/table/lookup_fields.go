package table

import (
	"context"
	"slices"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
)

func (l *lookup) findAdded(option, name string) (int, error) {
	names := loader.FieldNames(l.added)
	if at := loader.NewNameIndex(names).Find(name); at >= 0 {
		return at, nil
	}
	return 0, l.options.Invalidf(option, "the step adds no field %s", loader.Show(name)).Hintf("%s", loader.Suggest(name, names))
}

func (l *lookup) readTypes() error {
	l.retypers = make([]*convert.Converter, len(l.added))
	for _, pair := range l.options.Pairs("types") {
		at, err := l.findAdded("types", pair.Key)
		if err != nil {
			return err
		}
		to, err := convert.ParseType(pair.Value)
		if err == nil && (to.Kind != l.added[at].Type.Kind || to.Precision > 0) {
			l.retypers[at], err = convert.New(l.added[at], to, l.binder.zone)
			l.added[at].Type = to
		}
		if err != nil {
			return l.options.Invalidf("types", "the type of %s: %w", pair.Key, err)
		}
	}
	return nil
}

func (l *lookup) readDefaults() error {
	l.defaults = make([]loader.Vector, len(l.added))
	for i := range l.defaults {
		l.defaults[i].AppendNull()
	}
	for _, pair := range l.options.Pairs("defaults") {
		at, err := l.findAdded("defaults", pair.Key)
		if err != nil {
			return err
		}
		// A word for "unknown" may be longer than any stored value.
		if t := &l.added[at].Type; t.Kind == loader.Text && t.Length > 0 && len(pair.Value) > t.Length {
			*t = loader.Type{Kind: loader.Text}
		}
		value, err := convert.Value(pair.Value, l.added[at].Type, l.binder.zone)
		if err != nil {
			return l.options.Invalidf("defaults", "the default of %s does not suit its column: %w", l.added[at].Name, err)
		}
		if value != "" {
			l.defaults[at] = loader.Vector{}
			l.defaults[at].AppendString(value)
		}
	}
	return nil
}

// addedValues gives a vector for each added field.
func (l *lookup) addedValues(ctx context.Context, batch *loader.Batch, found []match) (added []loader.Vector, err error) {
	added = make([]loader.Vector, len(l.added))
	for i := range added {
		values := loader.NewVector(len(found), 8*len(found))
		for _, match := range found {
			if match.row == noRow {
				values.AppendNull()
			} else {
				values.AppendFrom(&l.stored[i], int(match.row))
			}
		}
		if added[i] = values; l.retypers[i] != nil {
			if added[i], err = l.retypers[i].Convert(ctx, &values); err != nil {
				return nil, connectors.PlaceRefusal(err, batch, l.added[i].Name)
			}
		}
		if value, present := l.defaults[i].At(0); present {
			span := loader.Span{Start: uint32(len(added[i].Data)), End: uint32(len(added[i].Data) + len(value))}
			added[i].Data = append(slices.Clip(added[i].Data), value...)
			for row, match := range found {
				if match.row == noRow {
					added[i].Spans[row] = span
				}
			}
		}
	}
	return added, nil
}
