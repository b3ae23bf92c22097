package kettle

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

// written reads the fields that an output lists. Each has the type of the rows that arrive, where
// that is known, and the mask that they came with unless it has its own.
func (s *step) written(path string) (fields declaredFields) {
	for _, e := range s.all(path) {
		f := declare(e)
		f.trim, f.ifNull = trimFunction(e.text("trim_type")), e.text("nullif")
		known, _ := s.fields.get(f.name)
		f.kind = cmp.Or(known.kind, f.kind)
		if f.mask = f.spelling.mask(f.kind); f.spelling.format == "" {
			f.mask = cmp.Or(known.mask, f.mask)
		}
		fields = append(fields, f)
	}
	return fields
}

// arriving gives what is known of the rows, for an output that lists no fields.
func (s *step) arriving() (fields declaredFields) {
	for _, name := range slices.Sorted(maps.Keys(s.fields)) {
		fields = append(fields, declaredField{name: name, knownField: s.fields[name]})
	}
	return fields
}

// writingMask gives the native mask for a field, where the one for its native type will not do.
func (f declaredField) writingMask() string {
	switch {
	case f.kind == "Date":
		return cmp.Or(f.mask, defaultMasks[f.kind])
	case isNumberKind(f.kind) || isDateKind(f.kind) || f.kind == "":
		return f.mask
	}
	return ""
}

// formatting gives the options that write the fields as Kettle does. Unless they are listed, there may be others.
func (fields declaredFields) formatting(listed bool) options {
	var byType loader.Pairs
	for _, pair := range [][2]string{{"float", "Number"}, {"decimal", "BigNumber"}, {"boolean", "Boolean"}, {"date", "Date"}, {"timestamp", "Timestamp"}, {"timestamptz", "Timestamp"}} {
		if !listed || slices.ContainsFunc(fields, func(f declaredField) bool {
			return f.kind != "String" && f.writingMask() == "" && (f.kind != "Integer")
		}) {
			byType = append(byType, loader.Pair{Key: pair[0], Value: defaultMasks[pair[1]]})
		}
	}
	settings := options{"masks", fields.pairs(declaredField.writingMask), "type_masks", byType}
	if !listed || slices.ContainsFunc(fields, func(f declaredField) bool { return isDateKind(f.kind) || f.kind == "" }) {
		settings = append(settings, "timezone", "Local")
	}
	return settings
}

// outputPath puts together the name of an output file.
func (s *step) outputPath() string {
	name := s.text("file/name")
	if extension := cmp.Or(s.text("file/extention"), s.text("file/extension")); extension != "" {
		name += "." + extension
	}
	s.ignore("create_parent_folder", "file/create_parent_folder", "file/add_to_result_filenames", "add_to_result_filenames", "file/date_time_format")
	return s.filePath(name)
}

// emitWriter emits an output. Fields that are changed for it go on to later steps as they came.
func (s *step) emitWriter(kind string, changes loader.Pairs, settings options) {
	if len(changes) == 0 {
		s.emit(kind, settings)
		return
	}
	unchanged := s.input
	s.emit("compute", options{"fields", changes})
	if s.emit(kind, settings); len(s.targets) > 0 {
		s.emitFrom(unchanged, "dummy", nil)
	}
}

// prepare gives the expressions that trim fields and replace their NULLs, and notes that such fields are then text.
func (fields declaredFields) prepare() (changes loader.Pairs) {
	for i, f := range fields {
		value := sqlField(f.name)
		if f.trim != "" && f.kind == "String" {
			value = f.trim + "(" + value + ")"
		}
		if f.ifNull != "" {
			if mask := cmp.Or(f.writingMask(), defaultMasks[f.kind]); mask != "" {
				value = "format(" + value + ", " + sqlText(mask) + ")"
			} else if f.kind != "String" {
				value = "format(" + value + ")"
			}
			value = "coalesce(" + value + ", " + sqlText(f.ifNull) + ")"
			fields[i].kind, fields[i].length = "String", -1
		}
		if value != sqlField(f.name) {
			changes = append(changes, loader.Pair{Key: literally(f.name), Value: value})
		}
	}
	return changes
}

func textFileOutput(s *step) {
	fields := s.written("fields/field")
	names := fields.names()
	if len(fields) == 0 {
		fields = s.arriving()
	}
	if s.flag("file/fast_dump") {
		for i := range fields {
			fields[i].length, fields[i].trim = -1, ""
		}
	}
	changes := fields.prepare()
	quoting := "minimal"
	if s.flag("enclosure_forced") && !s.flag("file/pad") {
		quoting = "text"
	}
	s.ignore("file/pad", "enclosure_fix_disabled", "fileNameField")
	lineEnd := map[string]string{"DOS": "crlf", "CR": "cr"}[strings.ToUpper(s.text("format"))]
	widths := fields.pairs(func(f declaredField) string {
		if f.kind != "String" || f.length < 1 {
			return ""
		}
		return strconv.Itoa(f.length)
	})
	settings := options{"path", s.outputPath(), "fields", names}
	if !s.flag("header") {
		settings = append(settings, "header", "false")
	}
	s.emitWriter("text_output", changes, slices.Concat(settings, s.marks(), options{
		"quoting", quoting, "formulas", "keep", "line_end", lineEnd, "encoding", s.encoding("encoding"), "widths", widths,
		"append", s.flag("file/append"), "skip_empty", s.flag("file/do_not_open_new_file_init"),
	}, fields.formatting(len(names) > 0)))
}
