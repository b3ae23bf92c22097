package files

import (
	"context"
	"errors"
	"slices"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/mask"
	"github.com/ladle-etl/ladle/loader/typing"
)

// Typing applies the options of typing.Options to the fields of a file.
type Typing struct {
	wished      *typing.Typing
	locale      string
	fields      []loader.Field
	conversions typing.Conversions

	masksApplied bool // values come read by their masks, which only a typed field then keeps
}

// ReadTyping checks the options of typing.Options.
func ReadTyping(options *loader.Options) (*Typing, error) {
	wished, err := typing.Read(options, mask.Check)
	return &Typing{wished: wished, locale: options.Text("locale")}, err
}

// Describe gives the fields with their masks and types. Owner is what has the fields, for messages.
func (t *Typing) Describe(fields []loader.Field, owner string) ([]loader.Field, error) {
	t.fields, t.conversions, t.wished.Owner = slices.Clone(fields), make(typing.Conversions, len(fields)), owner+" has"
	wishes, err := t.wished.Wishes(loader.FieldNames(fields))
	faults := []error{err}
	for i, wish := range wishes {
		field, kept := &t.fields[i], ""
		if t.locale != "" {
			field.Spelling.Locale = t.locale
		}
		if t.masksApplied {
			kept, wish.Mask = wish.Mask, ""
		}
		t.conversions[i], err = t.wished.Grant(field, wish)
		if faults = append(faults, err); kept != "" && wish.To != nil {
			field.Spelling.Mask = kept
		}
	}
	return t.fields, errors.Join(faults...)
}

// Convert gives the rows with their types. A value that is refused blames its row.
func (t *Typing) Convert(ctx context.Context, batch *loader.Batch) (*loader.Batch, error) {
	return t.conversions.Apply(ctx, batch)
}

// EachNamed calls apply with each entry of a mapping and the field that its key names.
func EachNamed(options *loader.Options, option string, fields []loader.Field, owner string, apply func(entry, field int) error) error {
	var faults []error
	names := loader.FieldNames(fields)
	index := loader.NewNameIndex(names)
	for entry, pair := range options.Pairs(option) {
		if field := index.Find(pair.Key); field >= 0 {
			faults = append(faults, apply(entry, field))
		} else {
			faults = append(faults, options.Invalidf(option, "%s names %s, but %s has no such field", option, loader.Show(pair.Key), owner).
				Hintf("%s", loader.Suggest(pair.Key, names)))
		}
	}
	return errors.Join(faults...)
}
