package table

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
)

// binder gives each :name in the user's SQL the value of the field of that name, or else of the parameter.
type binder struct {
	session *connectors.Session
	options *loader.Options
	option  string // the one that holds the SQL
	fields  []loader.Field
	zone    *time.Location
	bound   []boundField
}

// boundField is a field as it goes to the database.
type boundField struct {
	name      string // as the SQL spells it
	field     int
	row       int // how many rows further on the value is
	column    connectors.Column
	converter *convert.Converter
	isKey     bool // a value that the column cannot hold is NULL, as it matches no row
	mixed     bool // a file's field whose values are of no one type
}

// template is SQL with what goes into its placeholders.
type template struct {
	sql   string
	slots []slot
}

type slot struct {
	bound  *boundField
	at     int // in binder.bound
	tested bool
	param  any // without a field
}

func newBinder(ctx context.Context, session *connectors.Session, options *loader.Options, option string, fields []loader.Field) (*binder, error) {
	now, err := session.Clock(ctx)
	return &binder{session: session, options: options, option: option, fields: fields, zone: now.Location()}, err
}

// findFields readies the fields that some SQL names.
func (b *binder) findFields(ctx context.Context, sql string) error {
	index := loader.NewNameIndex(loader.FieldNames(b.fields))
	var named []boundField
	for _, name := range b.session.Dialect.Traits().Syntax.Params(sql) {
		if field := index.Find(name); field >= 0 && b.find(name) < 0 {
			named = append(named, boundField{name: name, field: field})
		}
	}
	return b.addAll(ctx, named)
}

func (b *binder) addAll(ctx context.Context, named []boundField) error {
	fields := make([]loader.Field, len(named))
	for i, bound := range named {
		fields[i] = b.fields[bound.field]
	}
	// A database must never be left to guess how a file writes its dates and numbers.
	types, err := convert.InferTypes(ctx, fields)
	for i := 0; err == nil && i < len(named); i++ {
		var to loader.Type
		named[i].column, to = b.travelling(types[i], fields[i].Type.Kind == loader.Untyped)
		named[i].mixed = fields[i].Type.Kind == loader.Untyped && types[i].Kind == loader.Text
		err = b.add(named[i], to)
	}
	return err
}

// travelling gives the column as which values of a type are bound, and the type that they must first have.
func (b *binder) travelling(t loader.Type, guessed bool) (connectors.Column, loader.Type) {
	dialect, text := b.session.Dialect, connectors.Column{Type: loader.Type{Kind: loader.Text}}
	loose := dialect.Traits().LooseTypes
	switch {
	case t.Kind == loader.Text, t.Kind == loader.Other, t.Kind == loader.Boolean && guessed && !loose:
		return text, text.Type
	case t.Kind.IsNumber() && guessed && !loose: // as text it also suits a column of codes
		return text, loader.Type{Kind: t.Kind}
	}
	column := dialect.ColumnFor(t, false)
	if t.Kind.IsNumber() && !loose {
		return column, t
	}
	return column, column.Type
}

func (b *binder) add(bound boundField, to loader.Type) (err error) {
	bound.converter, err = convert.New(b.fields[bound.field], to, b.zone)
	b.bound = append(b.bound, bound)
	return err
}

func (b *binder) find(name string) int {
	return slices.IndexFunc(b.bound, func(bound boundField) bool { return bound.name == name })
}

// compile follows findFields.
func (b *binder) compile(sql string) (t template, err error) {
	dialect := b.session.Dialect
	var st connectors.Statement // counts the placeholders
	t.sql = dialect.Traits().Syntax.ReplaceParams(sql, func(name string, tested bool) string {
		at := b.find(name)
		if at < 0 {
			value, unset := b.options.Param(name)
			if unset != nil {
				err = errors.Join(err, b.unknown(name, unset))
			}
			if !tested {
				t.slots = append(t.slots, slot{param: value})
			}
			return st.BindParam(dialect.Placeholder, value, tested)
		}
		t.slots, st.Args = append(t.slots, slot{bound: &b.bound[at], at: at, tested: tested}), append(st.Args, nil)
		if tested {
			return "(case when " + dialect.Placeholder(len(st.Args)) + " = 1 then 1 end)"
		}
		place, _ := dialect.Bind(len(st.Args), "", b.bound[at].column)
		return place
	})
	return t, err
}

func (b *binder) unknown(name string, unset error) error {
	if b.fields == nil {
		return b.options.Invalidf(b.option, "%s", loader.Errors(unset)[0].Message).Rewording(loader.Errors(unset)[0])
	}
	return b.options.Invalidf(b.option, ":%s is neither a field of the rows nor a parameter", name).Hintf("%s", loader.Suggest(name, loader.FieldNames(b.fields)))
}

// values gives a vector for each bound field.
func (b *binder) values(ctx context.Context, batch *loader.Batch) ([]loader.Vector, error) {
	values := make([]loader.Vector, len(b.bound))
	for i, bound := range b.bound {
		if bound.mixed && mostlyLocalDates(&batch.Columns[bound.field]) {
			name := b.fields[bound.field].Name
			return nil, loader.Errorf("%s holds dates among other text, and the database would have to guess which part is the day", name).
				Hintf("Give it a type where it is read, as in types: {%s: date} or text.", name)
		}
		var spare func(*convert.ValueError) bool
		if bound.isKey {
			spare = func(refusal *convert.ValueError) bool { return connectors.FitsNoRow(refusal.Value, bound.column.Type) }
		}
		var err error
		if values[i], err = connectors.ConvertSparing(ctx, bound.converter, &batch.Columns[bound.field], spare); err != nil {
			return nil, connectors.PlaceRefusal(err, batch, b.fields[bound.field].Name)
		}
	}
	return values, nil
}

var localDate = regexp.MustCompile(`^\d\d?[./-]\d\d?[./-](\d\d|\d{4})\b`)

func mostlyLocalDates(values *loader.Vector) bool {
	const sample = 16
	dates, others := 0, 0
	for row := 0; row < values.Len() && dates+others < sample; row++ {
		if value, present := values.At(row); localDate.Match(value) {
			dates++
		} else if present {
			others++
		}
	}
	return dates > 0 && dates >= others
}

// appendArgs appends the arguments for one row. Without values, every field is NULL.
func (b *binder) appendArgs(args []any, t template, values []loader.Vector, row int) []any {
	for _, slot := range t.slots {
		arg := slot.param
		if slot.bound != nil && values != nil {
			if value, present := values[slot.at].At(row + slot.bound.row); present && slot.tested {
				arg = int64(1)
			} else if present {
				_, arg = b.session.Dialect.Bind(1, string(value), slot.bound.column)
			}
		}
		args = append(args, arg)
	}
	return args
}
