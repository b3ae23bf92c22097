package kettle

import (
	"cmp"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

func fileEntries() []entryType {
	return []entryType{
		{"CREATE_FOLDER", "Create a folder", func(e *entry) {
			e.emit("create_folder", options{"path", e.exactPath(e.text("foldername")), "if_exists", map[bool]string{true: "fail"}[e.flag("fail_of_folder_exists")]})
		}},
		{"CREATE_FILE", "Create file", createFileEntry},
		{"FILE_EXISTS", "File exists", func(e *entry) { e.emitTest("file_exists", options{"path", e.exactPath(e.text("filename"))}) }},
		{"FILES_EXIST", "Checks if files exist", func(e *entry) {
			e.emitTest("file_exists", options{"path", e.exactPaths("fields/field/name")})
			e.ignore("filename")
		}},
		{"WAIT_FOR_FILE", "Wait for file", waitEntry},
		{"DELETE_FILE", "Delete file", deleteFileEntry},
		{"DELETE_FILES", "Delete files", deleteFilesEntry},
		{"DELETE_FOLDERS", "Delete folders", func(e *entry) {
			e.emit("delete_files", options{"path", e.exactPaths("fields/field/name"), "folders", true})
			e.needsNoErrors("limit_folders")
		}},
		{"MOVE_FILES", "Move files", moveEntry},
		{"ZIP_FILE", "Zip file", zipEntry},
		{"UNZIP", "Unzip file", unzipEntry},
	}
}

// exactPath refuses the marks that Kettle takes as they stand, and that a task would take for a pattern.
func (e *entry) exactPath(written string) string {
	path := e.filePath(written)
	if strings.TrimSpace(written) == "" {
		e.unsupportedf("%s: the entry names no file or folder", e.kind)
	} else if strings.ContainsAny(variableMention.ReplaceAllString(path, ""), "*?[{") {
		e.unsupportedf("%s: the name %s would be taken for a pattern", e.kind, loader.Show(written))
	}
	return path
}

func (e *entry) exactPaths(path string) (paths []string) {
	for _, name := range e.all(path) {
		paths = append(paths, e.exactPath(name.own()))
	}
	return paths
}

// filesIn selects the files of a folder whose names match, or else the one file of that name.
func (e *entry) filesIn(written, wildcard string, subfolders bool) options {
	path := e.exactPath(written)
	if subfolders && wildcard != "" {
		path += "/**/*"
	}
	return options{"path", path, "pattern", cmp.Or(withVariables(wildcard), ".*")}
}

func (e *entry) needsNoErrors(limit string) {
	if condition := e.text("success_condition"); condition != "" && condition != "success_if_no_errors" {
		e.unsupportedf("%s: the condition %s is not supported", e.kind, condition)
	}
	e.ignore(limit)
}

const stampVariable = "${file_stamp}"

// emitStamp sets stampVariable to the time, for the name of a file.
func (e *entry) emitStamp(mask string) {
	e.emit("set_variables", options{"compute", loader.Pairs{{Key: "file_stamp", Value: "format(now(), " + boundText(mask) + ")"}}})
}

func createFileEntry(e *entry) {
	e.emit("create_file", options{"path", e.exactPath(e.text("filename")), "if_exists", map[bool]string{false: "keep"}[e.flag("fail_if_file_exists")]})
	e.ignore("add_filename_result")
}

func waitEntry(e *entry) {
	every := cmp.Or(strings.TrimSpace(e.setting("check_cycle_time")+e.setting("checkCycleTime")), "60") + "s"
	settings := options{"path", e.exactPath(e.text("filename")), "every", every, "stable_for", "0s"}
	if e.flag("file_size_check") {
		settings[len(settings)-1] = every
	}
	timeout := strings.TrimSpace(e.setting("maximum_timeout")+e.setting("maximumTimeout")) + "s"
	if timeout == "s" || timeout == "0s" {
		timeout = "876000h" // for ever
	}
	e.emit("wait_for_file", settings).Controls = options{"timeout", timeout}.settings(e.line)
	e.ignore("add_filename_result")
}

func deleteFileEntry(e *entry) {
	path := e.exactPath(e.text("filename"))
	e.emit("delete_files", options{"path", path, "optional", onByDefault(!e.flag("fail_if_file_not_exists"))})
}

func deleteFilesEntry(e *entry) {
	for _, field := range e.all("fields/field") {
		e.emit("delete_files", e.filesIn(field.text("name"), field.text("filemask"), e.flag("include_subfolders")))
	}
}

func moveEntry(e *entry) {
	ifExists := map[string]string{"": "keep", "do_nothing": "keep", "overwrite_file": "replace", "fail": "fail"}[e.text("iffileexists")]
	if ifExists == "" {
		e.unsupportedf("%s: %s for a file that exists is not supported", e.kind, e.text("iffileexists"))
	}
	for _, field := range e.all("fields/field") {
		to := e.filePath(field.text("destination_filefolder"))
		if !e.flag("destination_is_a_file") {
			to = strings.TrimSuffix(to, "/") + "/"
		}
		selection := e.filesIn(field.text("source_filefolder"), field.text("wildcard"), e.flag("include_subfolders"))
		e.emit("move_files", append(selection, "to", to, "if_exists", ifExists, "optional", field.text("wildcard") != ""))
	}
	e.needsNoErrors("nr_errors_less_than")
	if !e.flag("include_subfolders") {
		e.ignore("move_empty_folders", "DoNotKeepFolderStructure")
	}
	// All but the first two only matter beside settings that are refused.
	e.ignore("add_result_filesname", "create_destination_folder", "date_time_format", "AddDateBeforeExtension", "destinationFolder", "ifmovedfileexists",
		"moved_date_time_format", "create_move_to_folder", "add_moved_date", "add_moved_time", "SpecifyMoveFormat", "AddMovedDateBeforeExtension")
}

func zipEntry(e *entry) {
	if e.flag("isfromprevious") {
		e.unsupportedf("%s: names from the previous result are not supported", e.kind)
		e.read, e.children = true, nil
		return
	}
	ifExists := map[int]string{0: "number", 2: "keep", 3: "fail"}[e.number("ifzipfileexists", 0)]
	if ifExists == "" {
		e.unsupportedf("%s: adding to an archive is not supported", e.kind)
	}
	selection := append(e.filesIn(e.text("sourcedirectory"), cmp.Or(e.text("wildcard"), map[bool]string{true: ".*"}[e.flag("include_subfolders")]), e.flag("include_subfolders")),
		"exclude", e.setting("wildcardexclude"))
	to := e.filePath(e.text("zipfilename"))
	if mask := e.stampMask("adddate", "addtime"); mask != "" {
		e.emitStamp(mask)
		to = strings.TrimSuffix(to, ".zip") + stampVariable + ".zip"
	}
	after := e.number("afterzip", 0)
	if after != 0 && ifExists == "keep" {
		e.unsupportedf("%s: removing files that an existing archive may lack is not supported", e.kind)
	}
	e.emit("zip", append(selection, "to", to, "if_exists", ifExists, "optional", true))
	e.tidyAway(after, selection)
	e.ignore("compressionrate", "addfiletoresult", "createparentfolder", "createMoveToDirectory")
	if e.number("stored_source_path_depth", 1) != 1 {
		e.unsupportedf("%s: folders above the source in the archive are not supported", e.kind)
	}
}

// stampMask gives the mask of the time that an entry adds to a name, or "".
func (e *entry) stampMask(date, time string) string {
	mask, own := map[bool]string{true: "_yyyyMMdd"}[e.flag(date)]+map[bool]string{true: "_HHmmssSSS"}[e.flag(time)], e.text("date_time_format")
	if e.flag("SpecifyFormat") && own != "" {
		return own
	}
	return mask
}

// tidyAway deletes (1) or moves (2) the files that have been packed or unpacked.
func (e *entry) tidyAway(action int, selection options) {
	switch to := e.text("movetodirectory"); action {
	case 1:
		e.emit("delete_files", selection)
	case 2:
		e.emit("move_files", append(selection, "to", e.filePath(to)+"/", "if_exists", "replace", "optional", true))
	}
}

func unzipEntry(e *entry) {
	ifExists := map[string]string{"": "keep", "SKIP": "keep", "OVERWRITE": "replace", "FAIL": "fail"}[e.text("iffileexists")]
	if ifExists == "" {
		e.unsupportedf("%s: %s for a file that exists is not supported", e.kind, e.text("iffileexists"))
	}
	selection := e.filesIn(e.text("zipfilename"), e.text("wildcardSource"), false)
	e.emit("unzip", append(selection, "to", e.filePath(e.text("targetdirectory")), "if_exists", ifExists, "optional", e.text("wildcardSource") != ""))
	e.tidyAway(e.number("afterunzip", 0), selection)
	e.needsNoErrors("nr_limit")
	e.ignore("addfiletoresult", "createfolder", "create_move_to_directory", "setOriginalModificationDate", "date_time_format")
}
