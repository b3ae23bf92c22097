package script

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/dop251/goja"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
)

// output makes a declared field's values of JavaScript's.
type output struct {
	loader.Field
	// plain reads what Ladle itself spells. written reads strings, which may be a file's own, with its doubts about 1.234.
	plain, written *convert.Converter
	replaced       *input // nil for a new field
}

func newOutput(field loader.Field, commaLikely bool) (*output, error) {
	from := loader.Field{Name: field.Name, Declared: loader.Type{Kind: field.Type.Kind}, Spelling: loader.Spelling{Plain: true}}
	plain, err := convert.New(from, field.Type, nil)
	if commaLikely && field.Type.Kind.IsNumber() {
		from.Spelling = loader.Spelling{CommaLikely: true}
	}
	written, otherErr := convert.New(from, field.Type, nil)
	return &output{Field: field, plain: plain, written: written}, errors.Join(err, otherErr)
}

// store adds a value to the column of a declared field, or throws.
func (e *engine) store(field int, value goja.Value) {
	out, column := e.outputs[field], &e.made.columns[field]
	if value == nil || goja.IsNull(value) || goja.IsUndefined(value) {
		column.AppendNull()
		return
	}
	converter := out.plain
	var fault *loader.Error
	switch object, isObject := value.(*goja.Object); {
	case goja.IsString(value):
		converter, e.text = out.written, append(e.text[:0], e.bounded(value).String()...)
	case goja.IsNumber(value):
		e.text, fault = appendNumber(e.text[:0], value, &out.Type)
	case isObject:
		e.text, fault = e.spellObject(object, out.Type.Kind)
	default:
		e.text = append(e.text[:0], value.ToString().String()...)
	}
	if fault != nil {
		fault.Column = out.Name
		e.throw(fault)
	}
	switch data, ok, err := converter.Append(e.ctx, column.Data, e.text); {
	case err != nil:
		e.throw(refusal(err, out.Name))
	case len(data) > maxColumnSize:
		e.throw(loader.Errorf("one row has sent more than %d MiB", maxColumnSize>>20))
	case ok:
		e.made.size += len(data) - len(column.Data)
		column.Extend(data)
	default:
		column.AppendNull()
	}
}

// appendNumber spells a number without the dust that floats gather, so that 19.99 * 3 is 59.97.
// It refuses one that cannot hold the digits that its field asks for.
func appendNumber(dst []byte, value goja.Value, to *loader.Type) ([]byte, *loader.Error) {
	f := value.ToFloat()
	switch size := math.Abs(f); {
	case to.Kind == loader.Float:
		return convert.AppendFloat(dst, f, 64), nil
	case math.IsNaN(f) || math.IsInf(f, 0):
		return dst, loader.Errorf("the script gave %s", value).Hintf("Look for a division by zero, or for arithmetic on text or on undefined.")
	case size > maxSafeInteger:
		return dst, loader.Errorf("%s is too large for a JavaScript number to be exact", value).Hintf("Calculate with BigInt(x), or in a compute step.")
	case to.Precision > 0 && to.Scale > 0 && isClearOfHalf(size*math.Pow10(to.Scale)):
		return appendScaled(dst, int64(math.Round(f*math.Pow10(to.Scale))), to.Scale), nil
	case f == math.Trunc(f):
		return strconv.AppendInt(dst, int64(f), 10), nil
	}
	if dst = strconv.AppendFloat(dst, f, 'f', -1, 64); len(dst) <= sureDigits || significantDigits(dst) < sureDigits-1 {
		return dst, nil
	}
	exact := significantDigits(dst) <= sureDigits
	f, _ = strconv.ParseFloat(string(strconv.AppendFloat(dst[:0], f, 'e', sureDigits-1, 64)), 64)
	dst = strconv.AppendFloat(dst[:0], f, 'f', -1, 64)
	whole, _, _ := bytes.Cut(bytes.TrimLeft(dst, "-0"), []byte("."))
	// Dust shows by the zeros or nines before it. Without them, the digits only end where the float does.
	if exact || to.Kind != loader.Decimal && len(whole) < sureDigits-1 || significantDigits(dst) < sureDigits-1 || to.Precision > 0 && len(whole)+to.Scale < sureDigits {
		return dst, nil
	}
	return dst, loader.Errorf("%s is not exact, as a JavaScript number keeps %d digits", value, sureDigits).
		Hintf("Give the field fewer decimals, as in decimal(12,2), make it a float, or calculate in a compute step.")
}

// isClearOfHalf reports whether dust cannot decide to which whole number size rounds.
func isClearOfHalf(size float64) bool {
	return size < 1e12 && math.Abs(size-math.Floor(size)-0.5) > 0.01
}

func appendScaled(dst []byte, digits int64, scale int) []byte {
	if digits < 0 {
		dst, digits = append(dst, '-'), -digits
	}
	start := len(dst)
	for dst = strconv.AppendInt(dst, digits, 10); len(dst)-start <= scale; {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}

func (e *engine) spellObject(object *goja.Object, kind loader.Kind) ([]byte, *loader.Error) {
	switch {
	case object.Prototype() == e.longDecimal:
		digits := object.String()
		return append(e.text[:0], digits...), nil
	case object.ClassName() == "Date" && object.Export() == nil:
		return e.text, loader.Errorf("the script gave an invalid date").Hintf("new Date() takes text that can be read in one way only, such as 2024-01-31.")
	case object.ClassName() == "Date":
		return e.appendTime(e.text[:0], object, e.zoneOf(kind)), nil
	case e.vm.InstanceOf(object, e.classes.bytes):
		if content, ok := object.Export().([]byte); ok {
			return append(e.text[:0], content...), nil
		}
	}
	return e.text, loader.Errorf("the script gave an object (%s), and not a value", object.ClassName()).Hintf("Make text of it with JSON.stringify(x) or x.join(',').")
}

// appendTime spells a valid Date, with the digits beyond its milliseconds unless it was changed.
func (e *engine) appendTime(dst []byte, date *goja.Object, zone *time.Location) []byte {
	t, _ := date.Export().(time.Time)
	if kept := date.GetSymbol(e.exactTime); kept != nil {
		if exact, err := time.Parse(time.RFC3339Nano, kept.String()); err == nil && exact.UnixMilli() == t.UnixMilli() {
			t = exact
		}
	}
	return loader.AppendTime(dst, t.In(zone), loader.Timestamp)
}
