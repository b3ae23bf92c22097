package files

import (
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

// member is one file of an input.
type member struct {
	source *Source
	table  *Table
	passed *loader.Batch // under pass_fields, the row that named it
	order  []int         // for each field of the step, its place in this file, or -1
}

// unite gives the fields of all files together: the first one's, and the further ones of a sparse format.
func unite(members []*member, sparse bool) ([]loader.Field, error) {
	first := members[0]
	fields := slices.Clone(first.table.Fields)
	for _, m := range members[1:] {
		taken := m.locate(fields)
		if !sparse && (slices.Contains(m.order, -1) || slices.Contains(taken, false)) {
			return nil, loader.Errorf("the file has other fields than %s", first.source.Name).At(m.source.Place(0)).
				Hintf("It has %s; %s has %s.", listed(m.table.Fields), first.source.Name, listed(fields))
		}
		for i, at := range m.order {
			if at >= 0 {
				fields[i] = merge(fields[i], m.table.Fields[at])
			}
		}
		for at, field := range m.table.Fields {
			if !taken[at] {
				fields = append(fields, field)
			}
		}
	}
	if len(fields) > loader.MaxFields {
		return nil, loader.Errorf("the files have more than the limit of %d fields", loader.MaxFields)
	}
	for _, m := range members {
		m.locate(fields)
	}
	return fields, nil
}

func listed(fields []loader.Field) string { return strings.Join(loader.FieldNames(fields), ", ") }

// locate sets the order, and reports which of the file's fields are among those given.
func (m *member) locate(fields []loader.Field) (taken []bool) {
	index := loader.NewNameIndex(loader.FieldNames(m.table.Fields))
	m.order, taken = make([]int, len(fields)), make([]bool, len(m.table.Fields))
	for i, field := range fields {
		m.order[i] = index.Find(field.Name)
	}
	for _, exact := range []bool{true, false} {
		for i, at := range m.order {
			switch {
			case at < 0 || exact != (m.table.Fields[at].Name == fields[i].Name):
			case taken[at]:
				m.order[i] = -1
			default:
				taken[at] = true
			}
		}
	}
	return taken
}

// merge describes one field of two files. Where their kinds differ, the values decide later.
func merge(a, b loader.Field) loader.Field {
	if a.Type.Kind != b.Type.Kind {
		a, b = untyped(a), untyped(b)
	}
	return loader.MergeFields(a, b)
}

func untyped(field loader.Field) loader.Field {
	if field.Type.Kind != loader.Untyped {
		field.Type, field.Spelling.Plain = loader.Type{}, true
	}
	return field
}

// arrange puts the columns of a batch of this file in the step's order.
func (m *member) arrange(batch *loader.Batch) {
	columns := make([]loader.Vector, len(m.order))
	for i, from := range m.order {
		if from >= 0 {
			columns[i] = batch.Columns[from]
		} else {
			columns[i].Spans = slices.Repeat([]loader.Span{loader.NullSpan}, batch.Len())
		}
	}
	batch.Columns = columns
}

// fit matches a file that was not at hand when the step's fields were settled.
func (m *member) fit(fields []loader.Field, sparse bool) error {
	m.locate(fields)
	for i, at := range m.order {
		if at < 0 && !sparse {
			return loader.Errorf("the file has no field %s", fields[i].Name).At(m.source.Place(0)).Hintf("It has %s.", listed(m.table.Fields))
		}
	}
	return nil
}

// asFound gives stated fields with the types and spellings that they have in the files.
func asFound(stated []loader.Field, members []*member) []loader.Field {
	fields := slices.Clone(stated)
	for i := range fields {
		found := false
		for _, m := range members {
			if at := m.order[i]; at >= 0 && found {
				fields[i] = merge(fields[i], m.table.Fields[at])
			} else if at >= 0 {
				fields[i], found = m.table.Fields[at], true
			}
		}
		fields[i].Name, fields[i].Origins = stated[i].Name, stated[i].Origins
	}
	return fields
}
