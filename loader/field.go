package loader

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// MaxFields is the most fields that a row may have.
const MaxFields = 4096

// Field describes one column of the rows on an edge.
type Field struct {
	Name string
	Type Type

	// The rest says how to read an Untyped field. A typed one keeps the mask and
	// locale that it was read with, to be written in the same way.
	Spelling Spelling
	Declared Type     // what the source claims but does not enforce, as SQLite's columns do
	Origins  []Origin // where the whole column can be read again
}

// Spelling is what is known beforehand about how an untyped field is written.
type Spelling struct {
	Mask string // a date or number mask that the user gave
	// Locale is the language of the mask's names and separators, such as de-DE.
	Locale string
	// Plain says that a program wrote the numbers, so a point is a decimal point.
	Plain bool
	// CommaLikely says that the file is of a sort that often has decimal commas,
	// so a column of values like 1.234 is ambiguous.
	CommaLikely bool
	// CommaSeparated says that commas part the file's fields, so "1,2" is as likely a list.
	CommaSeparated bool
	// Key says that the values tell rows apart, so 1.1 and 1.10 must stay two.
	Key bool
	// Label is a word above the column's figures, in a row that may be a second header.
	Label string
}

// Origin is one column of a source that can be read again.
type Origin struct {
	Source Rereader
	Column int
	// Findings, if set, is shared by a source's columns, and keeps what was learnt by reading them all.
	Findings *sync.Map
}

// Rereader gives all of a source's rows once more, so that a consumer can judge
// a column by the whole of it. Implementations are comparable, and Reread may be
// called from any goroutine, also while the source is streaming.
type Rereader interface {
	// Reread calls visit with each batch, and stops at its first error.
	Reread(ctx context.Context, visit func(*Batch) error) error
}

// AddValues makes values part of an untyped field's column, so that it is not judged without them.
func (f *Field) AddValues(values ...string) {
	if len(f.Origins) == 0 || len(values) == 0 {
		return
	}
	added := &addedValues{Columns: make([]Vector, 1), Lines: make([]int64, len(values))}
	for _, value := range values {
		added.Columns[0].AppendString(value)
	}
	f.Origins = append(slices.Clip(f.Origins), Origin{Source: added})
}

type addedValues Batch

func (v *addedValues) Reread(_ context.Context, visit func(*Batch) error) error {
	return visit((*Batch)(v))
}

// FieldNames lists the names of fields.
func FieldNames(fields []Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// PlainName gives a name as a column would have it: "Customer ID" is customer_id.
func PlainName(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
	return strings.Join(words, "_")
}

// NameIndex finds names as people write them.
type NameIndex struct {
	levels [len(nameForms)]map[string]int
}

// nameForms go from the strictest reading of a name to the loosest.
var nameForms = [...]func(string) string{
	func(name string) string { return name },
	strings.ToLower,
	PlainName,
	func(name string) string { return strings.ReplaceAll(PlainName(name), "_", "") },
}

// NewNameIndex indexes names.
func NewNameIndex(names []string) *NameIndex {
	index := &NameIndex{}
	for level, form := range nameForms {
		index.levels[level] = make(map[string]int, len(names))
		for i, name := range names {
			key := form(name)
			if _, taken := index.levels[level][key]; taken {
				i = -1
			}
			index.levels[level][key] = i
		}
	}
	return index
}

// Find gives the position of name: spelt exactly, else in another case, else with
// other marks between its words. It gives -1 if there is none, or several as close.
func (x *NameIndex) Find(name string) int {
	for level, form := range nameForms {
		if key := form(name); key != "" {
			if i, found := x.levels[level][key]; found {
				return i
			}
		}
	}
	return -1
}

// UniqueNames renames repeats, whatever their case: Country, Country_1.
func UniqueNames(names []string) []string {
	given := make(map[string]bool, len(names))
	for _, name := range names {
		given[strings.ToLower(name)] = true
	}
	repeats := make(map[string]int, len(names))
	unique := make([]string, len(names))
	for i, name := range names {
		key := strings.ToLower(name)
		unique[i] = name
		if n, seen := repeats[key]; seen {
			for given[strings.ToLower(unique[i])] {
				n++
				unique[i] = name + "_" + strconv.Itoa(n)
			}
			given[strings.ToLower(unique[i])] = true
			repeats[key] = n
		} else {
			repeats[key] = 0
		}
	}
	return unique
}
