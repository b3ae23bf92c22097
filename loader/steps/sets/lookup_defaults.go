package sets

import (
	"slices"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
	"github.com/ladle-etl/ladle/loader/steps/sets/spill"
)

// readDefaults gives the option defaults as the values of a row, and makes room for them in the fields.
func readDefaults(options *loader.Options, fields []loader.Field) ([]byte, error) {
	names := loader.FieldNames(fields)
	index := loader.NewNameIndex(names)
	columns := slices.Repeat([]loader.Vector{{Spans: []loader.Span{loader.NullSpan}}}, len(fields))
	for _, pair := range options.Pairs("defaults") {
		at := index.Find(pair.Key)
		if at < 0 {
			return nil, options.Invalidf("defaults", "defaults names %s, but no such field is added", loader.Show(pair.Key)).Hintf("%s", loader.Suggest(pair.Key, names))
		}
		if pair.Value == "" {
			continue
		}
		value, err := admit(&fields[at], pair.Value)
		if err != nil {
			return nil, options.Invalidf("defaults", "the default of %s: %w", names[at], err)
		}
		columns[at] = loader.Vector{}
		columns[at].AppendString(value)
	}
	return spill.AppendValues(nil, columns, 0), nil
}

// admit gives a typed value in canonical form, and lifts the limits that it breaks. An untyped one
// becomes part of its column, so that a new table's type is not inferred without it.
func admit(field *loader.Field, text string) (string, error) {
	if field.Type.Kind == loader.Untyped {
		field.AddValues(text)
		return text, nil
	}
	value, err := convert.Value(text, field.Type, nil)
	if err != nil && !field.Type.Kind.IsTime() {
		field.Type = loader.Type{Kind: field.Type.Kind}
		return convert.Value(text, field.Type, nil)
	}
	return value, err
}
