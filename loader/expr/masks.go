package expr

import (
	"cmp"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
)

var maskFunctions = []function{
	{"format", "x [, mask [, locale]]", "a number, time or boolean as text, by a [mask](masks.md) or as its field was read", "format(date '2024-08-17', 'd MMMM yyyy', 'id')", "17 Agustus 2024", (*binder).format},
	{"parse_number", "text, mask [, locale]", "text read by a number mask", "parse_number('1.234,50', '#.##0,00')", "1234.50", parsing(decimalType)},
	{"parse_date", "text, mask [, locale]", "text read by a date mask", "parse_date('01/02/24', 'dd/MM/yy')", "2024-02-01", parsing(dateType)},
	{"parse_timestamp", "text, mask [, locale]", "text read by a date mask, with its time of day", "parse_timestamp('1.2.2024 9:30', 'd.M.yyyy H:mm')", "2024-02-01 09:30:00", parsing(timestampType)},
}

// spelling reads the arguments mask and locale. A locale that is NULL is none.
func (b *binder) spelling(args []*node) (spelling loader.Spelling, err error) {
	if len(args) > 0 {
		if spelling.Mask = string(args[0].value); spelling.Mask == "" {
			return spelling, b.invalidf(args[0].at, "the mask must be text in single quotes")
		}
	}
	if len(args) > 1 {
		if spelling.Locale = string(args[1].value); !args[1].constant {
			return spelling, b.invalidf(args[1].at, "the locale must be text in single quotes, such as 'de'")
		}
	}
	return spelling, nil
}

func (b *binder) format(s *syntax, args []*node) (*node, error) {
	spelling, err := b.spelling(args[1:])
	if err != nil {
		return nil, err
	}
	subject := args[0]
	if subject.retype != nil && spelling.Mask != "" {
		if subject, err = subject.retype(convert.TypeOfMask(spelling.Mask)); err != nil {
			return nil, err
		}
	}
	field := subject.asField()
	column := field.Name
	field.Name = cmp.Or(column, s.text)
	formatter, err := convert.NewFormatter(field, convert.Format{Mask: spelling.Mask, Locale: spelling.Locale, Zone: b.env.Zone})
	if err != nil {
		return nil, b.point(s.at, loader.Errors(err)[0])
	}
	return &node{at: s.at, typ: textType, values: func(f *frame) (loader.Vector, error) {
		values, err := subject.eval(f)
		if err != nil {
			return values, err
		}
		values, err = formatter.Format(f.ctx, &values)
		return values, b.refusal(f, subject.at, column, err)
	}}, nil
}

// parsing binds a function that reads text by a mask, as a field with that mask is read.
func parsing(to loader.Type) binding {
	return func(b *binder, call *syntax, args []*node) (*node, error) {
		spelling, err := b.spelling(args[1:])
		if err != nil {
			return nil, err
		}
		field := loader.Field{Name: call.text, Type: textType, Spelling: spelling}
		if own := args[0].field; own != nil {
			field.Name, field.Spelling.Locale = own.Name, cmp.Or(spelling.Locale, own.Spelling.Locale)
		}
		text, err := b.convert(args[0], textType)
		if err != nil {
			return nil, err
		}
		masked := *text
		masked.field = &field
		return b.force(&masked, to)
	}
}
