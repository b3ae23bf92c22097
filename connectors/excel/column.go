package excel

import (
	"bytes"
	"context"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/ladle-etl/ladle/connectors/excel/book"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/convert"
	"github.com/ladle-etl/ladle/loader/mask"
)

// widest is the most characters for which a column is made wide.
const widest = 60

// column turns the values of one field into cells.
type column struct {
	field        loader.Field
	mask, format string
	notef        func(format string, args ...any)

	kind      loader.Kind
	converter *convert.Converter // nil where the values have that kind already
	width     int

	notedText, notedFraction bool
}

// settleTypes judges untyped fields by all of their values, as for a new table.
func (o *output) settleTypes(ctx context.Context) error {
	if o.typed {
		return nil
	}
	fields := make([]loader.Field, len(o.columns))
	for i, c := range o.columns {
		fields[i] = c.field
	}
	types, err := convert.InferTypes(ctx, fields)
	if err != nil && o.keepDoubtful(fields, err) {
		types, err = convert.InferTypes(ctx, fields)
	}
	for i := 0; err == nil && i < len(types); i++ {
		err = o.columns[i].settle(types[i], o.zone)
	}
	o.typed = err == nil
	return err
}

// keepDoubtful makes text of the fields that have two readings, and reports whether there were any.
func (o *output) keepDoubtful(fields []loader.Field, err error) (found bool) {
	for _, doubt := range loader.Errors(err) {
		for i, field := range fields {
			if field.Name == doubt.Column && field.Type.Kind == loader.Untyped && field.Spelling.Mask == "" {
				o.scope.Notef("wrote %s as text, since %s; give it a mask in the step that reads it", field.Name, doubt.Message)
				fields[i].Type.Kind, found = loader.Text, true
			}
		}
	}
	return found
}

func suits(pattern string, kind loader.Kind) bool {
	if mask.IsNumber(pattern) {
		return kind.IsNumber()
	}
	return pattern != "" && kind.IsTime()
}

func (c *column) settle(t loader.Type, zone *time.Location) (err error) {
	to := loader.Type{Kind: t.Kind}
	if t.Kind == loader.Instant || t.Kind == loader.Timestamp {
		const nanoseconds = 9
		to = loader.Type{Kind: loader.Timestamp, Scale: nanoseconds}
	}
	if c.kind = to.Kind; c.kind != c.field.Type.Kind && c.kind != loader.Text && c.kind != loader.Bytes {
		c.converter, err = convert.New(c.field, to, zone)
	}
	if c.mask != "" && !suits(c.mask, c.kind) {
		c.notef("the mask of %s was not used, since its values are of type %s", c.field.Name, c.kind)
	}
	c.format = cellFormat(t, c.mask, c.field.Spelling.Mask)
	switch {
	case c.kind.IsTime():
		const longNames = len("September") - len("mmmm")
		c.width = max(c.width, len(c.format)+longNames*(strings.Count(c.format, "mmmm")+strings.Count(c.format, "dddd")))
	case c.kind == loader.Bytes:
		c.width = widest
	}
	return err
}

// cellFormat shows a field by the first mask that can, or else with all of its digits.
func cellFormat(t loader.Type, masks ...string) string {
	const mostDecimals = 30
	for _, pattern := range masks {
		if format, err := mask.CellFormat(pattern); err == nil && suits(pattern, t.Kind) {
			return format
		}
	}
	switch {
	case t.IsWhole():
		return "0"
	case t.Kind == loader.Decimal && t.Precision > 0:
		return "0." + strings.Repeat("0", min(t.Scale, mostDecimals))
	case t.Kind == loader.Date:
		return "yyyy-mm-dd"
	case t.Kind.IsTime():
		return "yyyy-mm-dd hh:mm:ss"
	}
	return ""
}

func (c *column) cells(ctx context.Context, batch *loader.Batch, values *loader.Vector) (cells book.Column, err error) {
	if cells.Values = *values; c.converter != nil {
		cells.Values, err = c.converter.Convert(ctx, values)
		if refusal, ok := errors.AsType[*convert.ValueError](err); ok {
			return cells, refusal.At(loader.Place{}, c.field.Name).InRow(batch, refusal.Row)
		} else if err != nil {
			return cells, err
		}
	}
	switch {
	case c.kind == loader.Boolean:
		cells.Kind = book.Boolean
	case c.kind.IsNumber():
		c.checkNumbers(&cells)
	case c.kind.IsTime():
		cells = c.serials(&cells.Values)
	case c.kind == loader.Bytes:
		cells.Values = inHex(values)
		fallthrough
	default:
		err = c.checkTexts(batch, &cells.Values)
	}
	return cells, err
}

// asText marks a value that a cell could only hold changed.
func (c *column) asText(cells *book.Column, rows, row int, value []byte) {
	if cells.AsText == nil {
		cells.AsText = make([]bool, rows)
	}
	if cells.AsText[row] = true; !c.notedText {
		c.notedText = true
		c.notef("wrote values of %s as text that a cell cannot hold otherwise, such as %s", c.field.Name, loader.Show(string(value)))
	}
	c.fitText(value)
}

func (c *column) checkNumbers(cells *book.Column) {
	cells.Kind = book.Number
	longest := 0
	for row := range cells.Values.Spans {
		value, ok := cells.Values.At(row)
		if longest = max(longest, len(value)); ok && !fitsCell(value, c.kind) {
			c.asText(cells, cells.Values.Len(), row, value)
		}
	}
	if len(c.format) > 1 { // a number that is too wide shows as ####
		longest += longest/3 + len(strings.TrimLeft(c.format, "#,0"))
	}
	c.width = max(c.width, longest)
}

func fitsCell(number []byte, kind loader.Kind) bool {
	const smallest, largest, mostDecimals = 2.2251e-308, 9.99999999999999e307, 300
	switch {
	case number[len(number)-1] > '9': // NaN, Infinity
		return false
	case kind == loader.Float && bytes.IndexByte(number, 'e') >= 0:
		value, _ := strconv.ParseFloat(string(number), 64)
		return math.Abs(value) >= smallest && math.Abs(value) <= largest
	case kind == loader.Float || len(number) <= book.ShownDigits:
		return true
	}
	whole, _, _ := bytes.Cut(bytes.TrimPrefix(number, []byte("-")), []byte("."))
	if book.Significant(number) <= book.ShownDigits {
		return len(whole) <= book.ShownDigits && len(number) < mostDecimals
	}
	// The digits of a float, as a database may give them without saying so. Three decimals still show.
	var buffer [32]byte
	value, _ := strconv.ParseFloat(string(number), 64)
	return len(whole) <= book.ShownDigits-3 && bytes.Equal(strconv.AppendFloat(buffer[:0], value, 'f', -1, 64), number)
}

func (c *column) serials(times *loader.Vector) book.Column {
	cells := book.Column{Kind: book.Number, Values: loader.NewVector(times.Len(), times.Size())}
	for row := range times.Spans {
		value, ok := times.At(row)
		if data, held := book.AppendSerial(cells.Values.Data, value); held {
			cells.Values.Extend(data)
			if len(value) > len(time.DateTime+".000") && !c.notedFraction {
				c.notedFraction = true
				c.notef("wrote the times of %s to the millisecond, as cells keep them; %s has more digits", c.field.Name, value)
			}
		} else if cells.Values.Append(value); ok {
			c.asText(&cells, times.Len(), row, value)
		}
	}
	return cells
}

func inHex(values *loader.Vector) (out loader.Vector) {
	for row := range values.Spans {
		if value, ok := values.At(row); ok {
			out.AppendString(loader.Display(string(value), loader.Bytes))
		} else {
			out.AppendNull()
		}
	}
	return out
}

func (c *column) checkTexts(batch *loader.Batch, texts *loader.Vector) error {
	for row := range texts.Spans {
		value, _ := texts.At(row)
		if len(value) > book.MaxText && units(value) > book.MaxText {
			refusal := convert.ValueError{
				Value: string(value), Reason: "is longer than the 32767 characters that a cell holds",
				Hint: "Shorten it with substr, leave the field out, or write another format.",
			}
			return refusal.At(loader.Place{}, c.field.Name).InRow(batch, row)
		}
		c.fitText(value)
	}
	return nil
}

func (c *column) fitText(text []byte) {
	if len(text) > c.width && c.width < widest {
		const firstWide = 0x2e80 // Chinese, Japanese and Korean take two places
		width := 0
		for _, char := range string(text) {
			if width++; char >= firstWide {
				width++
			}
		}
		c.width = max(c.width, width)
	}
}

// units counts characters as a spreadsheet does, in UTF-16.
func units(text []byte) (count int) {
	for _, char := range string(text) {
		count += utf16.RuneLen(char)
	}
	return count
}
