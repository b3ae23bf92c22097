package steps

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
	"github.com/ladle-etl/ladle/loader/mask"
)

// typingOptions follow the options of a step that gives its fields types. Keys says what names the fields.
func typingOptions(keys loader.OptionType, own ...loader.Option) []loader.Option {
	return append(own,
		loader.Option{
			Name: "types", Type: loader.MappingOption, Keys: keys,
			Help: "Field to type: text, integer, decimal, decimal(12,2), float, boolean, date, timestamp or timestamptz.",
		},
		loader.Option{
			Name: "masks", Type: loader.MappingOption, Keys: keys,
			Help: "Field to the way its dates or numbers are written, such as dd/MM/yyyy or #,##0.00. It reads text, and writes what becomes text here or in a file.",
		},
		loader.Option{Name: "locale", Type: loader.TextOption, Help: "The language of the masks' names and separators, such as de-DE."},
		timezoneOption(),
	)
}

// typing is what the options of typingOptions say.
type typing struct {
	options *loader.Options
	types   []loader.Type // for each entry of the option
	zone    *time.Location
}

func readTyping(options *loader.Options) (*typing, error) {
	zone, err := readZone(options)
	t, faults := &typing{options: options, zone: zone}, []error{err}
	for _, pair := range options.Pairs("types") {
		parsed, err := convert.ParseType(pair.Value)
		t.types, faults = append(t.types, parsed), append(faults, atOption(options, "types", pair.Key, err))
	}
	for _, pair := range options.Pairs("masks") {
		faults = append(faults, atOption(options, "masks", pair.Key, mask.CheckWriter(pair.Value)))
	}
	_, err = mask.FindLocale(options.Text("locale"))
	return t, errors.Join(append(faults, atOption(options, "locale", "", err))...)
}

// wish is what the options ask of one field.
type wish struct {
	to   *loader.Type // nil for the type that it has
	mask string
}

// wishes gives one for each name. A field may also go by its other name, if others are given.
func (t *typing) wishes(names []string, others ...string) ([]wish, error) {
	wishes, index, otherIndex := make([]wish, len(names)), loader.NewNameIndex(names), loader.NewNameIndex(others)
	var faults []error
	for _, option := range []string{"types", "masks"} {
		named := map[int]bool{}
		for entry, pair := range t.options.Pairs(option) {
			at := index.Find(pair.Key)
			if at < 0 {
				at = otherIndex.Find(pair.Key)
			}
			switch {
			case at < 0:
				faults = append(faults, t.options.Invalidf(option, "%s names %s, but the step gives no such field", option, loader.Show(pair.Key)).
					Hintf("%s", loader.Suggest(pair.Key, names)))
			case named[at]:
				faults = append(faults, t.options.Invalidf(option, "%s names field %s twice", option, names[at]))
			case option == "types":
				wishes[at].to = &t.types[entry]
			default:
				wishes[at].mask = pair.Value
			}
			named[at] = true
		}
	}
	return wishes, errors.Join(faults...)
}

// conversion takes a column through the changes that give it its new type.
type conversion struct {
	field   string
	changes []func(context.Context, *loader.Vector) (loader.Vector, error)
}

// grant changes a field as is wished.
func (t *typing) grant(field *loader.Field, w wish) (conversion, error) {
	c := conversion{field: field.Name}
	if w.to == nil && w.mask == "" {
		return c, nil
	}
	locale := cmp.Or(t.options.Text("locale"), field.Spelling.Locale)
	if w.to != nil && w.to.Kind == loader.Text && field.Type.Kind != loader.Bytes {
		formatter, err := convert.NewFormatter(*field, convert.Format{Mask: w.mask, Locale: t.options.Text("locale"), Zone: t.zone})
		if err != nil {
			return c, atOption(t.options, "masks", field.Name, err)
		}
		c.changes = append(c.changes, formatter.Format)
		*field, locale = loader.Field{Name: field.Name, Type: field.Type, Spelling: loader.Spelling{Plain: field.Spelling.Plain}}, ""
		if field.Type.Kind != loader.Untyped {
			field.Type = loader.Type{Kind: loader.Text}
		}
	} else if w.mask != "" {
		field.Spelling.Mask = w.mask
	}
	if field.Spelling.Locale = locale; w.to == nil {
		return c, nil
	}
	converter, err := convert.New(*field, *w.to, t.zone)
	if err != nil {
		return c, atOption(t.options, "types", field.Name, err)
	}
	c.changes = append(c.changes, converter.Convert)
	*field = loader.Field{Name: field.Name, Type: *w.to, Spelling: loader.Spelling{Mask: field.Spelling.Mask, Locale: locale}}
	return c, nil
}

func (c conversion) apply(ctx context.Context, batch *loader.Batch, column loader.Vector) (_ loader.Vector, err error) {
	for _, change := range c.changes {
		column, err = change(ctx, &column)
		if refusal, ok := errors.AsType[*convert.ValueError](err); ok {
			return column, refusal.At(loader.Place{}, c.field).InRow(batch, refusal.Row)
		} else if err != nil {
			return column, err
		}
	}
	return column, nil
}

// conversions has one for each column.
type conversions []conversion

// retype gives fields, in place, the types and masks of the options. Others are as for wishes.
func (t *typing) retype(fields []loader.Field, others ...string) (conversions, error) {
	wishes, err := t.wishes(loader.FieldNames(fields), others...)
	all, faults := make(conversions, len(fields)), make([]error, len(fields))
	for i := range fields {
		all[i], faults[i] = t.grant(&fields[i], wishes[i])
	}
	return all, errors.Join(append(faults, err)...)
}

func (all conversions) apply(ctx context.Context, batch *loader.Batch) (_ *loader.Batch, err error) {
	columns := slices.Clone(batch.Columns)
	for i, c := range all {
		if columns[i], err = c.apply(ctx, batch, columns[i]); err != nil {
			return nil, err
		}
	}
	return batch.With(columns), nil
}

// send converts the rows of a set and passes them on.
func (all conversions) send(ctx context.Context, scope *loader.Scope, rows *loader.RowSet) error {
	return rows.Reread(ctx, func(batch *loader.Batch) error {
		return scope.Sift(ctx, batch, func(batch *loader.Batch) error {
			converted, err := all.apply(ctx, batch)
			if err != nil {
				return err
			}
			return scope.Send(ctx, converted)
		})
	})
}
