package files

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
	"github.com/ladle-etl/ladle/loader/mask"
)

// TypingOptions are the options that say what the fields of a source mean.
func TypingOptions() []loader.Option {
	return []loader.Option{
		{Name: "types", Type: loader.MappingOption, Help: "Field to type: text, integer, decimal, decimal(12,2), float, boolean, date, timestamp or timestamptz."},
		{Name: "masks", Type: loader.MappingOption, Help: "Field to the way its dates or numbers are written, such as dd/MM/yyyy or #.##0,00."},
		localeOption(),
		{Name: "timezone", Type: loader.TextOption, Default: "UTC", Help: "The zone, such as Europe/Oslo, in which fields listed under types gain or lose an offset."},
	}
}

func localeOption() loader.Option {
	return loader.Option{Name: "locale", Type: loader.TextOption, Help: "The language of the names and separators in masks, such as de-DE."}
}

// Typing applies the options of TypingOptions.
type Typing struct {
	options    *loader.Options
	types      []loader.Type // for each entry of the option types
	zone       *time.Location
	fields     []loader.Field
	converters []*convert.Converter // for each field; nil where it stays as it is

	masksApplied bool // values come read by their masks, which only a typed field then keeps
}

// ReadTyping checks the options of TypingOptions.
func ReadTyping(options *loader.Options) (*Typing, error) {
	t := &Typing{options: options}
	var faults []error
	for _, pair := range options.Pairs("types") {
		typ, err := convert.ParseType(pair.Value)
		t.types, faults = append(t.types, typ), append(faults, inOption(options, "types", "field "+pair.Key, err))
	}
	var err error
	t.zone, err = ReadZone(options)
	return t, errors.Join(append(faults, err, CheckMasks(options, "masks", mask.Check), checkLocale(options))...)
}

// ReadZone reads the option timezone.
func ReadZone(options *loader.Options) (*time.Location, error) {
	zone, err := time.LoadLocation(options.Text("timezone"))
	if err != nil {
		return nil, options.Invalidf("timezone", "%w", err).Hintf("Name a zone such as Europe/Oslo or UTC.")
	}
	return zone, nil
}

// inOption points the faults of err at a part of an option.
func inOption(options *loader.Options, option, part string, err error) error {
	var faults []error
	for _, fault := range loader.Errors(err) {
		faults = append(faults, options.Invalidf(option, "%s: %s", part, fault.Message).Rewording(fault))
	}
	return errors.Join(faults...)
}

func checkLocale(options *loader.Options) error {
	if _, err := mask.FindLocale(options.Text("locale")); err != nil {
		return options.Invalidf("locale", "%w", err)
	}
	return nil
}

// CheckMasks reports the masks of an option that check refuses.
func CheckMasks(options *loader.Options, option string, check func(string) error) error {
	var faults []error
	for _, pair := range options.Pairs(option) {
		if err := check(pair.Value); err != nil {
			faults = append(faults, options.Invalidf(option, "the mask %s of %s is wrong: %w", loader.Show(pair.Value), pair.Key, err).
				Hintf(`A mask looks like dd/MM/yyyy HH:mm or "#,##0.00".`))
		}
	}
	return errors.Join(faults...)
}

// Describe gives the fields with their masks and types. Owner is what has the fields, for messages.
func (t *Typing) Describe(fields []loader.Field, owner string) ([]loader.Field, error) {
	t.fields, t.converters = slices.Clone(fields), make([]*convert.Converter, len(fields))
	if t.options.Has("locale") {
		for i := range t.fields {
			t.fields[i].Spelling.Locale = t.options.Text("locale")
		}
	}
	err := errors.Join(EachNamed(t.options, "masks", fields, owner, t.setMask), EachNamed(t.options, "types", fields, owner, t.setType))
	for i, converter := range t.converters {
		if t.masksApplied && converter == nil {
			t.fields[i].Spelling.Mask = ""
		}
	}
	return t.fields, err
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

func (t *Typing) setMask(entry, field int) error {
	t.fields[field].Spelling.Mask = t.options.Pairs("masks")[entry].Value
	return nil
}

func (t *Typing) setType(entry, field int) (err error) {
	written := t.fields[field]
	if t.converters[field] != nil {
		return t.options.Invalidf("types", "types names field %s twice", written.Name)
	}
	spelling := loader.Spelling{Mask: written.Spelling.Mask, Locale: written.Spelling.Locale}
	t.fields[field] = loader.Field{Name: written.Name, Type: t.types[entry], Spelling: spelling}
	if t.masksApplied {
		written.Spelling.Mask = ""
	}
	t.converters[field], err = convert.New(written, t.types[entry], t.zone)
	return err
}

// Convert gives the rows with their types. A value that is refused blames its row.
func (t *Typing) Convert(ctx context.Context, batch *loader.Batch) (*loader.Batch, error) {
	columns := slices.Clone(batch.Columns)
	for i, converter := range t.converters {
		if converter == nil {
			continue
		}
		var err error
		if columns[i], err = converter.Convert(ctx, &batch.Columns[i]); err != nil {
			return nil, blameValue(err, batch, t.fields[i].Name)
		}
	}
	return batch.With(columns), nil
}

func blameValue(err error, batch *loader.Batch, field string) error {
	if refusal, ok := errors.AsType[*convert.ValueError](err); ok {
		return refusal.At(loader.Place{}, field).InRow(batch, refusal.Row)
	}
	return err
}
