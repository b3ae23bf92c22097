package script

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/ladle-etl/ladle/loader"
)

// noRow is the source of a row that the start or the end emits.
const noRow = -1

// made is the rows that an engine has yet to send.
type made struct {
	columns []loader.Vector // the declared fields
	sources []int           // for each row, the input row that gives its other fields
	size    int
}

// reset leaves the vectors to the batch that was sent, and takes their size as a guide.
func (m *made) reset(fields int, last []loader.Vector) {
	m.columns, m.sources, m.size = make([]loader.Vector, fields), m.sources[:0], 0
	for i := range last {
		m.columns[i] = loader.NewVector(last[i].Len(), len(last[i].Data)+len(last[i].Data)/8)
	}
}

func (m *made) full() bool { return len(m.sources) >= loader.BatchRows || m.size >= loader.BatchBytes }

func (m *made) truncate(rows int) {
	m.sources = m.sources[:rows]
	for i := range m.columns {
		m.columns[i].Spans = m.columns[i].Spans[:rows]
	}
}

// send passes the current row on, with values for the declared fields.
func (e *engine) send(values []goja.Value) {
	if !e.skipped {
		e.add(values)
	}
}

// add makes a row. A field without a value keeps that of the input field that it replaces.
func (e *engine) add(values []goja.Value) {
	e.made.truncate(len(e.made.sources)) // what is left of a row whose fault the script caught
	source := noRow
	if e.batch != nil {
		source = e.row
	}
	for i, value := range values[:len(e.outputs)] {
		if replaced := e.outputs[i].replaced; value == nil && replaced != nil && source != noRow {
			if i >= len(e.outputs)-e.carried && replaced.converter == nil {
				e.carry(&e.made.columns[i], &e.batch.Columns[replaced.column])
				continue
			}
			value = e.argument(replaced)
		}
		e.store(i, value)
	}
	e.made.sources = append(e.made.sources, source)
}

// carry copies the current row's value as it is.
func (e *engine) carry(to, from *loader.Vector) {
	if value, ok := from.At(e.row); ok {
		e.made.size += len(value)
		to.Extend(append(to.Data, value...))
	} else {
		to.AppendNull()
	}
}

// emit sends a copy of the current row, with the declared fields that an object names.
func (e *engine) emit(given goja.Value) {
	values := make([]goja.Value, len(e.declared))
	if object, ok := given.(*goja.Object); ok {
		for _, name := range object.Keys() {
			field := e.declaredNames.Find(name)
			if field < 0 {
				e.throw(loader.Errorf("emit names %s, which fields does not have", loader.Show(name)).Hintf("%s", loader.Suggest(name, loader.FieldNames(e.declared))))
			}
			values[field] = object.Get(name)
		}
	} else if !goja.IsUndefined(given) {
		e.throw(loader.Errorf("emit takes an object, as in emit({name: value})"))
	}
	// A row's own are held back, since it may yet fail and be rejected.
	if e.add(values); e.batch == nil && e.made.full() {
		e.running.Store(false)
		defer e.running.Store(true)
		if err := e.flush(); err != nil {
			e.vm.Interrupt(err)
		}
	}
}

// flush sends the rows that are made.
func (e *engine) flush() error {
	sources := e.made.sources
	if len(sources) == 0 {
		return nil
	}
	e.made.truncate(len(sources))
	rows := e.sourceRows(sources)
	columns := append(slices.Clone(rows.Columns), make([]loader.Vector, len(e.fields)-len(e.input))...)
	for i, place := range e.places {
		columns[place] = e.made.columns[i]
	}
	e.made.reset(len(e.declared), e.made.columns)
	return e.scope.Send(e.ctx, rows.With(columns))
}

// sourceRows gives the input fields of the made rows, without copying their values.
func (e *engine) sourceRows(sources []int) *loader.Batch {
	rows := &loader.Batch{Columns: make([]loader.Vector, len(e.input)), Lines: make([]int64, len(sources))}
	if e.batch == nil {
		nulls := loader.Vector{Spans: slices.Repeat([]loader.Span{loader.NullSpan}, len(sources))}
		return rows.With(slices.Repeat([]loader.Vector{nulls}, len(e.input)))
	}
	if isRun(sources) {
		return e.batch.Slice(sources[0], sources[0]+len(sources))
	}
	return e.batch.Share(sources)
}

func isRun(rows []int) bool {
	for i, row := range rows {
		if row != rows[0]+i {
			return false
		}
	}
	return true
}
