package kettle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

// listedFact is a field of a list of files: Kettle's name and type, and its value from those of file_list.
type listedFact struct{ name, kind, value string }

// accessFacts hold for all that is listed: hidden files are not, and nobody is asked for rights.
var accessFacts = []listedFact{
	{"ishidden", "Boolean", "false"}, {"isreadable", "Boolean", "true"}, {"iswriteable", "Boolean", "true"},
	{"lastmodifiedtime", "Date", "timezone('Local', modified)"},
}

func getFileNames(s *step) {
	s.readNothing()
	s.ignore("isaddresult", "filename_Field", "wildcard_Field", "exclude_wildcard_Field", "dynamic_include_subfolders")
	find := map[string]string{"only_files": "files", "only_folders": "folders"}[s.text("filter/filterfiletype")]
	if find = cmp.Or(find, "both"); find == "files" {
		find = ""
	}
	if s.flag("filefield") {
		s.ignoreFileTable()
		s.unsupportedf("%s: a folder from a field is not supported", s.kind)
		return
	}
	s.listFiles(s.fileGroups(), "find", find)
	s.emitFacts(slices.Concat([]listedFact{
		{"filename", "String", "path"}, {"short_filename", "String", "name"}, {"path", "String", "folder"},
		{"type", "String", "case when is_folder then 'folder' else 'file' end"}, {"exists", "Boolean", "true"},
	}, accessFacts, []listedFact{
		{"size", "Integer", ""}, {"extension", "String", ""}, {"uri", "String", fileURI("filename")}, {"rooturi", "String", rootURI},
	}))
}

func getSubFolders(s *step) {
	s.readNothing()
	s.ignore("foldername_field")
	if s.flag("foldername_dynamic") {
		s.ignoreFileTable()
		s.unsupportedf("%s: a folder from a field is not supported", s.kind)
		return
	}
	groups := s.fileGroups()
	for _, g := range groups {
		for i, path := range g.paths {
			g.paths[i] = strings.TrimSuffix(path, "/") + "/**"
		}
	}
	s.listFiles(groups, "find", "folders", "count_field", "childrens")
	s.emitFacts(slices.Concat([]listedFact{{"folderName", "String", "path"}, {"short_folderName", "String", "name"}, {"path", "String", "folder"}},
		accessFacts, []listedFact{{"uri", "String", fileURI("folderName")}, {"rooturi", "String", rootURI}, {"childrens", "Integer", ""}}))
}

// emitFacts gives a list of files the fields that Kettle's has.
func (s *step) emitFacts(facts []listedFact) {
	var values loader.Pairs
	var names []string
	for _, fact := range facts {
		if names = append(names, fact.name); fact.value != "" {
			values = append(values, loader.Pair{Key: fact.name, Value: fact.value})
		}
		s.declareAdded(fact.name, fact.kind)
	}
	if limit := s.number("limit", 0); limit > 0 {
		s.emit("limit", options{"rows", limit})
	}
	s.emit("compute", options{"fields", values})
	s.emit("select", options{"keep", names})
	s.numberRows(s.switched("rownum", "rownum_field"))
}

func propertyInput(s *step) {
	s.ignore("isaddresult", "filename_Field", "section", "ini_section", "ini_section_field")
	if kind := cmp.Or(s.text("file_type"), "property"); kind != "property" {
		s.unsupportedf("%s: the file type %s is not supported", s.kind, kind)
	}
	r := reader{
		kind: "properties_input", settings: s.listedFiles(), perFile: s.flag("resetrownumber"),
		fileField: s.switched("include", "include_field"), rowField: s.switched("rownum", "rownum_field"),
	}
	r.fields = s.declareAll("fields/field", declareRead)
	var columns loader.Pairs
	for i, e := range s.all("fields/field") {
		columns = append(columns, loader.Pair{Key: literally(r.fields[i].name), Value: cmp.Or(strings.ToLower(e.text("column")), "key")})
	}
	s.ignore("encoding") // Java reads every such file as ISO 8859-1
	r.settings = append(r.settings, "fields", columns, "encoding", "iso-8859-1", "limit", max(s.number("limit", 0), 0))
	s.emitReader(r)
}
