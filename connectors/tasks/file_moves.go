package tasks

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

func copySpec() *job.Spec {
	return transferSpec(transfer{verb: "copy", past: "copied", put: (*placement).write},
		"Copy files.", "- name: publish\n  copy_files: {path: out/*.xlsx, to: /srv/reports/, if_exists: replace}")
}

func moveSpec() *job.Spec {
	return transferSpec(transfer{verb: "move", past: "moved", put: (*placement).move},
		"Move or rename files.", "- name: archive\n  move_files: {path: inbox/*.csv, to: \"archive/${job_date}/\"}")
}

func transferSpec(kind transfer, summary, example string) *job.Spec {
	return &job.Spec{
		Spec: loader.Spec{
			Kind: kind.verb + "_files", Category: filesCategory, Summary: summary, Example: example,
			Help: "Folders are made as needed, and those that a pattern went through are kept. A file appears under its new name only when it is whole. " + handsOnFiles,
			Options: selecting(
				loader.Option{Name: "to", Type: loader.PathOption, Required: true, Help: "A folder; or for one file that is named outright, its new name. A closing `/` always means a folder."},
				ifExistsOption(), optionalOption(),
			),
		},
		New: func(options *loader.Options) (task job.Task, err error) {
			t := kind
			t.fileTask, err = newFileTask(options)
			return t, err
		},
	}
}

type transfer struct {
	fileTask
	verb, past string
	put        func(*placement, context.Context) error
}

func (t transfer) Run(ctx context.Context, scope *job.Scope) error {
	sources, to, err := t.findWithTarget(scope)
	if err != nil {
		return err
	}
	isSource := map[string]bool{}
	for _, source := range sources {
		isSource[source.path] = true
	}
	all := make([]placement, len(sources))
	for i, source := range sources {
		if source.info.IsDir() {
			return notAFile(source)
		}
		all[i] = placement{from: source.path, to: to, open: opener(source.path), mode: source.info.Mode().Perm(), modified: source.info.ModTime()}
		if t.intoFolder(to, source) {
			all[i].to = filepath.Join(to, source.below)
		}
		if old, err := os.Stat(all[i].to); err == nil && (isSource[all[i].to] || os.SameFile(old, source.info)) {
			return loader.Errorf("%s would take the place of %s, which is one of the files to %s", source.path, all[i].to, t.verb)
		}
	}
	placed, err := placeAll(ctx, scope, all, t.options.Text("if_exists"), t.put)
	if err == nil {
		noteDone(scope, t.verb, t.past, len(placed))
	}
	return err
}

// intoFolder goes by how the task is written and not by how many files there are tonight.
func (t transfer) intoFolder(to string, source found) bool {
	written, paths := t.options.Text("to"), t.options.List("path")
	info, err := os.Stat(to)
	return os.IsPathSeparator(written[len(written)-1]) || err == nil && info.IsDir() || len(paths) > 1 ||
		filepath.Base(paths[0]) != filepath.Base(source.path) || source.below != filepath.Base(source.path) ||
		filepath.Ext(to) == "" && filepath.Ext(source.path) != ""
}

// move copies where it cannot rename, as from one disk to another.
func (p *placement) move(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Dir(p.to), 0o777); err != nil {
		return err
	}
	// A link that is renamed may no longer find its file.
	if info, err := os.Lstat(p.from); err == nil && info.Mode().IsRegular() && !p.there && os.Rename(p.from, p.to) == nil {
		return nil
	}
	if err := p.write(ctx); err != nil {
		return err
	}
	return os.Remove(p.from)
}

func deleteSpec() *job.Spec {
	return &job.Spec{
		Spec: loader.Spec{
			Kind: "delete_files", Category: filesCategory, Summary: "Delete files.",
			Help:    "A file that is not there is no error. A pattern finds only files.",
			Example: "- name: tidy\n  delete_files: {path: archive/**/*.csv, older_than: 720h}",
			Options: selecting(
				loader.Option{Name: "older_than", Type: loader.TextOption, Help: "Only what was last changed longer ago, as in `48h`."},
				loader.Option{Name: "folders", Type: loader.BooleanOption, Default: "false", Help: "A folder that is named outright goes, with all that it holds."},
				loader.Option{Name: "optional", Type: loader.BooleanOption, Default: "true", Help: "Off, a path that finds no file is an error."},
			),
		},
		Short: "path",
		New: func(options *loader.Options) (job.Task, error) {
			t, err := newFileTask(options)
			age, badAge := job.Duration(options, "older_than")
			return deleteTask{t, age}, errors.Join(err, badAge)
		},
	}
}

type deleteTask struct {
	fileTask
	age time.Duration
}

func (t deleteTask) Run(ctx context.Context, scope *job.Scope) error {
	doomed, err := t.find(scope)
	if err != nil {
		return err
	}
	doomed = slices.DeleteFunc(doomed, func(file found) bool { return t.age > 0 && scope.Clock().Sub(file.info.ModTime()) < t.age })
	for _, file := range doomed {
		if file.info.IsDir() && !t.options.Bool("folders") {
			return loader.Errorf("%s is a folder", file.path).Hintf("Name its files with a pattern, or say folders: true.")
		} else if file.info.IsDir() && holds(file, scope.Path("")) {
			return loader.Errorf("%s holds the job itself, and is not deleted", file.path).Hintf("Check the variables in the path.")
		}
	}
	for _, file := range doomed {
		if err = ctx.Err(); err == nil && !scope.DryRun() {
			err = os.RemoveAll(file.path)
		}
		if err != nil {
			return err
		}
	}
	noteDone(scope, "delete", "deleted", len(doomed))
	return nil
}

// holds reports whether a folder is dir, or one above it.
func holds(folder found, dir string) bool {
	dir, _ = filepath.Abs(dir)
	for dir, _ = filepath.EvalSymlinks(dir); ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err != nil || os.SameFile(info, folder.info) {
			return true
		} else if dir == filepath.Dir(dir) {
			return false
		}
	}
}
