package tasks

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

// found is a file or folder that a task's paths stand for.
type found struct {
	path  string // absolute
	below string // its path below the folder that was searched, or its name
	info  fs.FileInfo
}

// selecting gives the options that say which files a task is about, and then its own.
func selecting(own ...loader.Option) []loader.Option {
	path := loader.Option{Name: "path", Type: loader.PathsOption, Required: true, Help: "Names, or patterns such as `inbox/*.csv` and `inbox/**/*.csv`."}
	return slices.Concat([]loader.Option{path}, own, files.SelectionOptions())
}

func optionalOption() loader.Option {
	return loader.Option{Name: "optional", Type: loader.BooleanOption, Default: "false", Help: "A path that finds no file is no error."}
}

// fileTask is a task about the files that its options select.
type fileTask struct {
	options   *loader.Options
	selection files.Selection
}

func newFileTask(options *loader.Options) (fileTask, error) {
	selection, err := files.ReadSelection(options)
	for _, path := range options.List("path") {
		// An empty variable before the slash would make these of any folder's.
		if base, _ := doublestar.SplitPattern(filepath.ToSlash(path)); strings.TrimSpace(path) == "" || base == "/" && isPattern(path) {
			return fileTask{}, options.Invalidf("path", "the path %s is empty, or searches the root folder", loader.Show(path)).Hintf("Check the variables in it.")
		}
	}
	return fileTask{options: options, selection: selection}, err
}

func isPattern(path string) bool { return strings.ContainsAny(path, "*?[{") }

// find takes a file that is missing in a dry run for one that an earlier task would have made.
func (t fileTask) find(scope *job.Scope) ([]found, error) {
	selection := t.selection
	selection.Optional = selection.Optional || scope.DryRun()
	return findFiles(selection, t.options.List("path"))
}

// findWithTarget also gives the absolute path of the option to.
func (t fileTask) findWithTarget(scope *job.Scope) (sources []found, to string, err error) {
	if sources, err = t.find(scope); err == nil {
		to, err = filepath.Abs(scope.Path(t.options.Text("to")))
	}
	return sources, to, err
}

func findFiles(selection files.Selection, paths []string) (all []found, err error) {
	seen := map[string]bool{}
	for _, written := range paths {
		names, err := selection.Find([]string{written})
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			file := found{below: below(written, name)}
			if file.path, err = filepath.Abs(files.Resolve(selection.Dir, name)); err == nil {
				file.info, err = os.Stat(file.path)
			}
			switch {
			case selection.Optional && os.IsNotExist(err), seen[file.path]:
			case err != nil:
				return nil, err
			default:
				seen[file.path], all = true, append(all, file)
			}
		}
	}
	return all, nil
}

func below(written, name string) string {
	base, _ := doublestar.SplitPattern(filepath.ToSlash(written))
	if rest, err := filepath.Rel(filepath.FromSlash(base), name); err == nil && isPattern(written) && name != written {
		return rest
	}
	return filepath.Base(name)
}

func notAFile(folder found) error {
	return loader.Errorf("%s is a folder", folder.path).Hintf("Name its files with a pattern, such as %s.", filepath.Join(filepath.Base(folder.path), "**"))
}

// handOn makes the files the task's rows.
func handOn(scope *job.Scope, paths []string) {
	text := loader.Type{Kind: loader.Text}
	rows := job.NewRows([]loader.Field{
		{Name: "path", Type: text}, {Name: "name", Type: text},
		{Name: "size", Type: loader.Type{Kind: loader.Integer}}, {Name: "modified", Type: loader.Type{Kind: loader.Timestamp}},
	})
	if rows.TooMany = len(paths) > job.MaxRows; !rows.TooMany {
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil { // a dry run has not made it
				rows.Values = append(rows.Values, []any{path, filepath.Base(path), info.Size(), info.ModTime().Format(time.DateTime)})
			}
		}
	}
	scope.SetRows(rows)
}

// noteDone says what the task did with so many files, as in "moved 2 files" or "would move 2 files".
func noteDone(scope *job.Scope, verb, past string, count int) {
	if scope.DryRun() {
		past = "would " + verb
	}
	scope.Notef("%s %s", past, job.Count(count, "file"))
}
