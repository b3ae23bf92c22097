package nested

import (
	"errors"
	"strings"

	"github.com/ladle-etl/ladle/connectors/text"
	"github.com/ladle-etl/ladle/loader"
)

// Found is a field that a survey found.
type Found struct {
	loader.Field
	Path string
}

// Rows is what a survey takes for the rows.
type Rows struct {
	Path  string
	Shape *Shape
	// Beside says that the document has values outside the rows.
	Beside bool
}

// TooWide refuses rows with more fields than any step takes.
func TooWide() *loader.Error {
	return loader.Errorf("the rows have more than the limit of %d fields", loader.MaxFields).
		Hintf("Pick some with the option fields. If the names are data, let the option rows end in *.")
}

// Doubt refuses a document in which each of several paths may be that of the rows.
func Doubt(paths ...string) *loader.Error {
	const listed = 8
	paths = paths[:min(len(paths), listed)]
	return loader.Errorf("the rows may be %s", strings.Join(paths, " or ")).
		Hintf("Say which with the option rows.").WithFix("rows", paths[0])
}

// ErrBlank says that a document is a list of rows, and has none.
var ErrBlank = errors.New("the list of rows is empty")

// NoRows refuses a document that has nothing to show its fields.
func NoRows() *loader.Error {
	return loader.Errorf("the file has no rows to show its fields").Hintf("Check the file, and the option rows. If it may be a file of no bytes, set the option optional.")
}

// nameApart names fields that would share a name by their paths, so that no name depends on their order.
func nameApart(found []Found) error {
	takers := make(map[string]int, len(found))
	for i := range found {
		found[i].Name = strings.TrimSpace(string(text.Composed([]byte(found[i].Name))))
		takers[strings.ToLower(found[i].Name)]++
	}
	paths := make(map[string]string, len(found))
	for i := range found {
		f := &found[i]
		if takers[strings.ToLower(f.Name)] > 1 || f.Name == "" {
			f.Name = f.Path
		}
		if other, taken := paths[strings.ToLower(f.Name)]; taken {
			return loader.Errorf("the names %s and %s differ only in case", other, f.Path).Hintf("Name the fields with the option fields.")
		}
		paths[strings.ToLower(f.Name)] = f.Path
	}
	return nil
}

// Join names a value inside another: address_city.
func Join(outer, inner string) string {
	if outer == "" {
		return inner
	}
	return outer + "_" + inner
}
