package script

import (
	"time"

	"github.com/dop251/goja"

	"github.com/ladle-etl/ladle/loader"
)

// dialect is a way of writing scripts. It is made from the step's options, without I/O.
type dialect interface {
	// plan compiles the scripts for the fields that come in and those that the step declares.
	plan(input, declared []loader.Field) (*plan, error)
	// install gives an engine the dialect's own functions, before any script runs.
	install(e *engine) error
}

// plan is the scripts, ready to run. Several engines may share one.
type plan struct {
	layout
	zone       *time.Location // whose clock dates show
	start, end *goja.Program  // nil for none
	// row gives a function of the arguments. To pass the row on, that function calls
	// sendName with a value for each declared field.
	row       *goja.Program
	arguments []int // input fields
	// readings are what a script may ask for by readName(n, value).
	readings []reading
	// independent says that no row can affect another, so they may be run in any order.
	independent bool
	// endNeedsRow says that the end is not run unless a row came.
	endNeedsRow bool
}

// layout is the rows that leave.
type layout struct {
	fields   []loader.Field
	declared []loader.Field // those that the scripts give values for
	places   []int          // of the declared fields, among all
	// carried counts the last of the declared fields, which are input fields that a script may or may not change.
	carried int
}

// declare adds a field, or puts it in a place if that is not negative.
func (l *layout) declare(field loader.Field, place int) {
	if place < 0 {
		place, l.fields = len(l.fields), append(l.fields, field)
	}
	l.fields[place] = loader.Field{Name: l.fields[place].Name, Type: field.Type}
	l.declared, l.places = append(l.declared, field), append(l.places, place)
}

// reading is an untyped input field, taken as a kind.
type reading struct {
	field int
	kind  loader.Kind
}

// The functions that every engine has, for the code that a dialect puts around a script.
const (
	sendName    = "ladle$send"
	readName    = "ladle$read"
	boundedName = "ladle$bounded" // gives its argument back, unless that is text of a runaway length
)
