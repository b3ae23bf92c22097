package files

import (
	"context"
	"errors"
	"slices"

	"github.com/ladle-etl/ladle/loader"
)

// ErrNoFields is the cause where a sound file has no rows, and nothing else names its fields.
var ErrNoFields = errors.New("the file has no rows to show its fields")

// statedFields gives the fields where no file is at hand, or has a row, to show them.
func (in *input) statedFields(ctx context.Context, scope *loader.Scope, blank []*member) ([]loader.Field, error) {
	fields := slices.Clone(in.format.Fields)
	if len(fields) == 0 {
		names, err := in.foreseenNames(ctx, scope)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			fields = append(fields, loader.Field{Name: name})
		}
	}
	for i := range fields {
		fields[i].Spelling.CommaLikely = !fields[i].Spelling.Plain // nothing rules it out
	}
	const hint = "List every field that is to be read under types."
	switch {
	case len(fields) > 0:
		return fields, nil
	case len(blank) > 0:
		return nil, loader.Errorf("%w", ErrNoFields).At(blank[0].source.Place(0)).Hintf(hint)
	case in.options.Has("path_field"):
		return nil, in.options.Invalidf("path_field", "under path_field, no file is at hand to show the fields").Hintf(hint)
	}
	return nil, in.options.Invalidf("optional", "there is no file to show the fields").Hintf(hint)
}

// foreseenNames gives those under types and, where no row will come, those that the next step expects.
func (in *input) foreseenNames(ctx context.Context, scope *loader.Scope) (names []string, err error) {
	for _, pair := range in.options.Pairs("types") {
		names = append(names, pair.Key)
	}
	if in.options.Has("path_field") {
		return names, nil
	}
	expected, err := scope.ExpectedFields(ctx)
	if len(expected) == 0 {
		return names, err
	}
	for _, pair := range in.options.Pairs("masks") {
		expected = append(expected, pair.Key)
	}
	added := []string{in.options.Text("file_field"), in.options.Text("line_field")}
	for _, name := range expected {
		if loader.NewNameIndex(slices.Concat(names, added)).Find(name) < 0 {
			names = append(names, name)
		}
	}
	return names, nil
}
