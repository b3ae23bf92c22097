package kettle

import (
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

func mappingSteps() []stepType {
	return []stepType{
		{[]string{"Mapping"}, "Mapping (sub-transformation)", mapping},
		{[]string{"SimpleMapping"}, "Simple mapping (sub-transformation)", mapping},
		{[]string{"MappingInput"}, "Mapping input specification", mappingInput},
		{[]string{"MappingOutput"}, "Mapping output specification", mappingOutput},
		{[]string{"RowsFromResult"}, "Get rows from result", func(s *step) { s.emitRowsInput() }},
		{[]string{"RowsToResult"}, "Copy rows to result", rowsToResult},
	}
}

// passage is a way into a mapping or out of it.
type passage struct {
	from, to    string // steps; empty for all that are hopped to the mapping, or for its only one
	renames     loader.Pairs
	renamesBack bool
}

// renamesAt reads a table of new names. The first for a field counts.
func renamesAt(e *element, path, oldTag, newTag string) (renames loader.Pairs) {
	for _, row := range e.all(path) {
		renames = withRename(renames, loader.Pair{Key: literally(row.text(oldTag)), Value: literally(row.text(newTag))})
	}
	return renames
}

func withRename(renames loader.Pairs, next loader.Pair) loader.Pairs {
	if next.Key == next.Value || next.Key == "" || next.Value == "" ||
		slices.ContainsFunc(renames, func(earlier loader.Pair) bool { return strings.EqualFold(earlier.Key, next.Key) }) {
		return renames
	}
	return append(renames, next)
}

func (s *step) passages() (in, out []passage) {
	if s.first("mappings") == nil { // before Kettle 3
		return []passage{{renames: renamesAt(s.element, "input/connector", "field", "mapping")}},
			[]passage{{renames: renamesAt(s.element, "output/connector", "mapping", "field")}}
	}
	read := func(path string) (passages []passage) {
		for _, e := range s.all(path) {
			e.ignore("main_path", "description")
			passages = append(passages, passage{e.text("input_step"), e.text("output_step"), renamesAt(e, "connector", "parent", "child"), e.flag("rename_on_output")})
		}
		return passages
	}
	return read("mappings/input/mapping"), read("mappings/output/mapping")
}

func mapping(s *step) {
	s.ignore("trans_object_id", "allow_multiple_input", "allow_multiple_output")
	in, out := s.passages()
	from, inputs, back := s.enterMapping(in)
	var params loader.Pairs
	for _, e := range s.all("mappings/parameters/variablemapping") {
		if name, value := e.text("variable"), withVariables(e.text("input")); name != "" {
			params = slices.DeleteFunc(params, func(earlier loader.Pair) bool { return strings.EqualFold(earlier.Key, name) })
			params = append(params, loader.Pair{Key: name, Value: value})
		}
	}
	call := s.emitFrom(from, loader.CallKind, options{
		"path", s.calledFile("trans_name", "directory_path", ".ktr"), "params", params, "inherit", s.flag("mappings/parameters/inherit_all_vars"), "inputs", inputs,
	})
	main := s.input
	clear(s.fields)
	for _, way := range out {
		if s.input = []string{call}; way.from != "" {
			s.input[0] += "." + way.from
		}
		for _, renames := range []loader.Pairs{back, way.renames} {
			if len(renames) > 0 && len(s.targets) > 0 {
				s.emit("select", options{"rename", renames, "if_present", true})
			}
		}
		if way.to == "" {
			main = s.input
		} else if !s.route(way.to, s.input[0]) {
			s.unsupportedf("%s writes to %s, but no enabled hop goes there", s.kind, loader.Show(way.to))
		}
	}
	s.input = main
}

// enterMapping renames the fields that go in. It gives what the mapping reads, the names of
// its inputs if they matter, and the renames that are undone on the way out.
func (s *step) enterMapping(in []passage) (from, inputs []string, back loader.Pairs) {
	all, sources := s.input, s.sources
	for _, way := range in {
		if s.input = all; way.from != "" {
			link, _ := s.side(way.from)
			s.sources, s.input = sources, []string{link}
		}
		if len(way.renames) > 0 && len(s.input) > 0 {
			s.emit("select", options{"rename", way.renames})
		}
		if len(in) > 1 {
			inputs, s.input = append(inputs, literally(way.to)), []string{s.oneInput()}
		}
		from = append(from, s.input...)
		for i := 0; way.renamesBack && i < len(way.renames); i++ {
			back = withRename(back, loader.Pair{Key: way.renames[i].Value, Value: way.renames[i].Key})
		}
	}
	return from, inputs, back
}

// emitRowsInput gives the fields that the step lists. Their types are only for Spoon: rows keep the caller's.
func (s *step) emitRowsInput() []string {
	s.ignore("fields/field/type", "fields/field/length", "fields/field/precision")
	var names []string
	for _, name := range s.textsAt("fields/field/name") {
		if !slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, literally(name)) }) {
			names = append(names, literally(name))
		}
	}
	s.emitFrom(nil, loader.RowsInputKind, options{"fields", names})
	clear(s.fields)
	return names
}

func mappingInput(s *step) {
	if names := s.emitRowsInput(); s.flag("fields/select_unspecified") {
		s.emit("select", options{"keep", append(slices.Clone(names), "*"), "alphabetical", true})
	}
}

func mappingOutput(s *step) {
	s.ignore("fields") // Kettle has not read them since version 3
	s.emitRowsOutput()
}

// emitRowsOutput hands the rows back, and leaves them for the step's targets too.
func (s *step) emitRowsOutput() {
	rows := s.input
	if s.emit(loader.RowsOutputKind, nil); len(s.targets) > 0 {
		s.emitFrom(rows, "dummy", nil)
	}
}

// rowsToResult adds to the rows of an earlier such step, as a job gets one set.
func rowsToResult(s *step) {
	i := slices.IndexFunc(s.trans.steps, func(other *step) bool { return other.kind == s.kind && len(other.emitted) > 0 })
	if i < 0 || len(s.input) == 0 {
		s.emitRowsOutput()
		return
	}
	first := s.trans.steps[i].emitted[0]
	first.From = append(slices.Clip(first.From), s.emit("dummy", nil))
}
