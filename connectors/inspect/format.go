package inspect

import (
	"slices"

	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/loader"
)

// Format is a kind of data file.
type Format struct {
	Name       string
	Extensions []string
}

// Kind is the kind of step that reads the format.
func (f Format) Kind() string { return f.Name + "_input" }

// Formats lists those for which a registry has a step. The first is that of any extension that no other has.
func Formats(registry *loader.Registry) []Format {
	return slices.DeleteFunc([]Format{
		{Name: "text", Extensions: []string{".csv", ".tsv", ".txt"}},
		{Name: "fixed"},
		{Name: "excel", Extensions: []string{".xlsx", ".xlsm", ".xls"}},
		{Name: "json", Extensions: []string{".json", ".jsonl", ".ndjson"}},
		{Name: "xml", Extensions: []string{".xml"}},
		{Name: "parquet", Extensions: []string{".parquet"}},
	}, func(f Format) bool { return registry.Step(f.Kind()) == nil })
}

// FormatNamed finds a format by its name, or by an extension without its dot.
func FormatNamed(registry *loader.Registry, name string) (Format, error) {
	var names []string
	for _, format := range Formats(registry) {
		if extension := files.Extension("." + name); "."+format.Name == extension || slices.Contains(format.Extensions, extension) {
			return format, nil
		}
		names = append(names, format.Name)
	}
	return Format{}, loader.Invalidf("there is no format called %s", loader.Show(name)).Hintf("%s", loader.Suggest(name, names))
}

// FormatOf tells the one format of files by their extensions, also inside .gz, .zst and .zip.
func FormatOf(registry *loader.Registry, paths []string) (Format, error) {
	formats, first := Formats(registry), 0
	for i, path := range paths {
		at := max(slices.IndexFunc(formats, func(f Format) bool { return slices.Contains(f.Extensions, files.Extension(path)) }), 0)
		if i == 0 {
			first = at
		} else if at != first {
			return Format{}, loader.Invalidf("by their names, %s is %s and %s is %s", paths[0], formats[first].Name, path, formats[at].Name).
				Hintf("Name files of one format, or give each format its step in a pipeline file.")
		}
	}
	return formats[first], nil
}
