package kettle_test

import (
	"fmt"
	"strings"
	"testing"
)

// declared spells a table of fields, each as name:Type and then any settings as tag=value, parted by |.
func declared(fields ...string) string {
	var text strings.Builder
	for _, field := range fields {
		parts := strings.Split(field, "|")
		name, kind, _ := strings.Cut(parts[0], ":")
		fmt.Fprintf(&text, "<field><name>%s</name><type>%s</type>%s</field>", name, kind, tagged(parts[1:]...))
	}
	return "<fields>" + text.String() + "</fields>"
}

// tagged spells settings given as tag=value.
func tagged(settings ...string) string {
	var text strings.Builder
	for _, setting := range settings {
		tag, value, _ := strings.Cut(setting, "=")
		fmt.Fprintf(&text, "<%s>%s</%[1]s>", tag, value)
	}
	return text.String()
}

// dataGrid spells a Data grid. Fields are as for declared, parted by commas; a row's values are parted by |.
func dataGrid(name, fields string, rows ...string) string {
	var data string
	for _, row := range rows {
		data += "<line><item>" + strings.ReplaceAll(row, "|", "</item><item>") + "</item></line>"
	}
	return step(name, "DataGrid", declared(strings.Split(fields, ", ")...)+"<data>"+data+"</data>")
}

// toOut spells a transformation of steps in a chain, whose last is followed by out.
func toOut(steps ...string) string {
	var names []string
	for _, s := range steps {
		name, _, _ := strings.Cut(strings.TrimPrefix(s, "<step><name>"), "<")
		names = append(names, name)
	}
	return ktr(strings.Join(steps, ""), step("out", "Dummy", ""), hops(append(names, "out")...))
}

func TestDataGrid(t *testing.T) {
	newBench(t).expect(toOut(dataGrid("in", "id:Integer, price:Number|decimal=,, day:Date|format=dd.MM.yyyy hh:mm, note:String|field_null_if=n/a",
		"007|1,250|31.01.2024 15:04|${x}", "2|||N/A", "3")),
		"id | price | day | note", "7 | 1.25 | 2024-01-31 15:04:00 | ${x}", "2 | NULL | NULL | NULL", "3 | NULL | NULL | NULL")
}

func TestRowGenerator(t *testing.T) {
	newBench(t).expect(toOut(step("in", "RowGenerator", tagged("limit=2", "interval_in_ms=5000")+
		declared("day:Date|format=yyyyMMdd|nullif=20240131", "who:String|nullif=O'Neil", "n:Integer|nullif=4", "none:Number"))),
		"day | who | n | none", "2024-01-31 00:00:00 | O'Neil | 4 | NULL", "2024-01-31 00:00:00 | O'Neil | 4 | NULL")
}
