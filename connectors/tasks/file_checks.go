package tasks

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

const handsOnFiles = "It hands on a row for each file, with `path`, `name`, `size` and `modified`."

func fileExistsSpec() *job.Spec {
	return &job.Spec{
		Spec: loader.Spec{
			Kind: "file_exists", Category: filesCategory, Summary: "Test that each path finds a file or folder.",
			Help:    handsOnFiles,
			Example: "- name: extracts\n  file_exists: inbox/*.csv",
			Options: selecting(),
		},
		Short: "path", Test: true,
		New: func(options *loader.Options) (job.Task, error) {
			t, err := newFileTask(options)
			return job.TaskFunc(func(_ context.Context, scope *job.Scope) error {
				all, missing, err := t.look()
				if handOn(scope, pathsOf(all)); missing != "" {
					scope.AnswerFalse("there is no file %s", scope.Path(missing))
				}
				return err
			}), err
		},
	}
}

// look gives the files that are there, or the first path that finds none.
func (t fileTask) look() (all []found, missing string, err error) {
	t.selection.Optional = true
	for _, path := range t.options.List("path") {
		if some, err := findFiles(t.selection, []string{path}); err != nil {
			return nil, "", err
		} else if len(some) == 0 {
			return nil, path, nil
		}
	}
	all, err = findFiles(t.selection, t.options.List("path"))
	return all, "", err
}

func pathsOf(all []found) []string {
	paths := make([]string, len(all))
	for i, file := range all {
		paths[i] = file.path
	}
	return paths
}

func waitForFileSpec() *job.Spec {
	return &job.Spec{
		Spec: loader.Spec{
			Kind: "wait_for_file", Category: filesCategory, Summary: "Wait until each path finds a file that has stopped growing.",
			Help:    "It fails after the task's `timeout`, by default an hour. A dry run does not wait. " + handsOnFiles,
			Example: "- name: extract\n  wait_for_file: inbox/customers_${job_date}.csv\n  timeout: 2h",
			Options: selecting(
				loader.Option{Name: "stable_for", Type: loader.TextOption, Default: "3s", Help: "How long the files must stay as they are."},
				loader.Option{Name: "every", Type: loader.TextOption, Default: "1s", Help: "How often to look."},
			),
		},
		Short: "path", Timeout: time.Hour,
		New: func(options *loader.Options) (job.Task, error) {
			t, err := newFileTask(options)
			stableFor, badLength := job.Duration(options, "stable_for")
			every, badInterval := job.Duration(options, "every")
			return waitTask{t, stableFor, max(every, 10*time.Millisecond)}, errors.Join(err, badLength, badInterval)
		},
	}
}

type waitTask struct {
	fileTask
	stableFor, every time.Duration
}

func (t waitTask) Run(ctx context.Context, scope *job.Scope) error {
	var before []found
	var since time.Time
	for {
		now, missing, err := t.look()
		if err != nil {
			return err
		}
		if missing != "" || !slices.EqualFunc(now, before, unchanged) {
			before, since = now, time.Now()
		}
		if scope.DryRun() && missing != "" {
			scope.Notef("would wait for %s", missing)
			return nil
		}
		if missing == "" && (scope.DryRun() || time.Since(since) >= t.stableFor) {
			handOn(scope, pathsOf(now))
			return nil
		}
		if job.Sleep(ctx, t.every) != nil {
			if missing == "" {
				return job.Stopped(ctx, "the files were still changing")
			}
			return job.Stopped(ctx, "there is no file "+scope.Path(missing))
		}
	}
}

func unchanged(a, b found) bool {
	return a.path == b.path && a.info.Size() == b.info.Size() && a.info.ModTime().Equal(b.info.ModTime())
}
