package kettle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

// documents reads the settings that the inputs of XML and JSON share. Source is the tag of the field that holds a document.
func (s *step) documents(kind, source string, path func(*element) string) reader {
	s.ignore("addresultfile", "IsIgnoreEmptyFile")
	r := reader{kind: kind, fileField: s.switched("include", "include_field"), rowField: s.switched("rownum", "rownum_field")}
	field, named, limit := s.switched("IsInFields", source), s.flag("IsAFile"), max(s.number("limit", 0), 0)
	switch {
	case s.flag("readurl") && field != "":
		s.unsupportedf("%s: reading from a URL is not supported", s.kind)
	case field != "" && named:
		s.ignoreFileTable()
		r.settings = options{"path_field", field, "pass_fields", true, "limit", limit}
	case field != "":
		s.ignoreFileTable()
		r.settings, r.limit = options{"document_field", field}, limit
	default:
		r.settings = append(s.listedFiles(), "limit", limit)
	}
	r.fields = s.declareAll("fields/field", declareRead)
	var paths loader.Pairs
	for i, e := range s.all("fields/field") {
		paths = append(paths, loader.Pair{Key: literally(r.fields[i].name), Value: withVariables(path(e))})
	}
	r.settings = append(r.settings, "fields", paths)
	return r
}

func xmlInput(s *step) {
	// A document says its own encoding, and the path to prune at only saves memory.
	s.ignore("encoding", "prunePath", "ignorecomments", "namespaceaware")
	r := s.documents("xml_input", "XmlField", func(e *element) string {
		path := e.text("xpath")
		last := strings.LastIndexByte(path, '/') + 1
		if strings.HasPrefix(e.text("element_type"), "attribut") && !strings.Contains(path, "@") {
			path = path[:last] + "@" + path[last:]
		}
		if e.text("result_type") == "singlenode" {
			s.unsupportedf("%s: field %s is a whole node as XML, which is not supported", s.kind, e.text("name"))
		}
		if s.flag("usetoken") && strings.Contains(path, "@_") {
			s.unsupportedf("%s: the path of field %s has a token, which is not supported", s.kind, e.text("name"))
		}
		return path
	})
	s.ignore("usetoken")
	rows := s.setting("loopxpath")
	if !strings.HasPrefix(rows, "/") && !strings.HasPrefix(rows, "$") {
		rows = "/" + rows
	}
	r.settings = append(r.settings, "rows", rows, "trim", "false")
	s.emitReader(r)
}

func jsonInput(s *step) {
	s.ignore("ignoreMissingPath", "defaultPathLeafToNull", "includeNulls") // what a row lacks is NULL
	r := s.documents("json_input", "valueField", func(e *element) string { return e.text("path") })
	for i, f := range r.fields {
		if f.spelling.format == "" && isNumberKind(f.kind) {
			r.fields[i].mask, r.fields[i].spelling = "", spelling{} // numbers of JSON have a point, whatever the step says
		}
	}
	s.emitReader(r)
	if source := s.switched("IsInFields", "valueField"); s.flag("removeSourceField") && source != "" {
		s.emit("select", options{"drop", []string{source}})
		s.fields.drop(source)
	}
}

func xmlOutput(s *step) {
	fields := s.written()
	listed := len(fields) > 0
	changes := fields.prepare()
	titles := s.titles(fields, "element")
	var attributes []string
	for i, e := range s.all("fields/field") {
		if strings.EqualFold(e.text("content_type"), "Attribute") {
			attributes = append(attributes, literally(fields[i].name))
		}
	}
	if !listed {
		fields = s.arriving()
	}
	s.emitWriter("xml_output", changes, slices.Concat(s.outputFile(s.packing()), options{
		"root", cmp.Or(s.setting("xml_main_element"), "Rows"), "row", cmp.Or(s.setting("xml_repeat_element"), "Row"), "fields", titles, "attributes", attributes,
		"omit_nulls", s.flag("file/omit_null_values"), "namespace", s.setting("name_space"), "encoding", s.encoding(),
	}, fields.formatting(listed)))
}

func jsonOutput(s *step) {
	s.ignore("outputValue")
	if s.text("operation_type") != "writetofile" {
		s.unsupportedf("%s: giving the JSON as a field is not supported", s.kind)
	}
	if rows := strings.TrimSpace(s.text("nrRowsInBloc")); rows != "" && rows != "0" {
		s.unsupportedf("%s: blocks of %s rows are not supported", s.kind, rows).Hintf("Set the number to 0, for one file.")
	}
	if encoding := s.encoding(); encoding != "" {
		s.unsupportedf("%s: the encoding %s is not supported", s.kind, encoding)
	}
	s.emit("json_output", append(s.outputFile(""), "root", s.setting("jsonBloc"), "fields", s.titles(s.written(), "element")))
}
