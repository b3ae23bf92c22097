package tasks_test

import (
	"bytes"
	"context"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/connectors/tasks"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

// bench runs jobs in a folder of their own.
type bench struct {
	job.Settings
	t   *testing.T
	dir string
	log bytes.Buffer
}

func newBench(t *testing.T, files ...string) *bench {
	b := &bench{t: t, dir: t.TempDir()}
	b.Registry, b.Setup.Registry = &job.Registry{Tasks: append(job.Specs(), tasks.Specs()...)}, &loader.Registry{}
	b.Env, b.Journal, b.Run.Log = os.Environ(), &job.MemoryJournal{}, slog.New(slog.NewTextHandler(&b.log, nil))
	b.write(files...)
	return b
}

// write takes files as NAME=CONTENT.
func (b *bench) write(files ...string) {
	b.t.Helper()
	for _, file := range files {
		name, content, _ := strings.Cut(file, "=")
		path := filepath.Join(b.dir, name)
		check(b.t, os.MkdirAll(filepath.Dir(path), 0o777))
		check(b.t, os.WriteFile(path, []byte(content), 0o700))
	}
}

// holds fails unless the folder has just these files, as NAME=CONTENT in name order. An archive shows as its name.
func (b *bench) holds(want string) {
	b.t.Helper()
	var got []string
	check(b.t, fs.WalkDir(os.DirFS(b.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(name, ".lock") {
			if content, _ := os.ReadFile(filepath.Join(b.dir, name)); !strings.HasSuffix(name, ".zip") {
				name += "=" + string(content)
			}
			got = append(got, name)
		}
		return err
	}))
	if strings.Join(got, " ") != want {
		b.t.Errorf("the folder holds %q, want %q", strings.Join(got, " "), want)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b *bench) start(ctx context.Context, tasks string) (*job.Report, error) {
	path := filepath.Join(b.dir, "nightly.yaml")
	parsed, err := b.Registry.Parse(job.File{Name: path, ID: path, Text: []byte("retry_wait: 1ms\ntasks:\n" + tasks)})
	if err != nil {
		return nil, err
	}
	return job.Run(ctx, parsed.Job, b.Settings)
}

// run runs a list of tasks. Its error must have each of the faults, or be nil without any.
func (b *bench) run(tasks string, faults ...string) *job.Report {
	b.t.Helper()
	report, err := b.start(b.t.Context(), tasks)
	if (err != nil) != (len(faults) > 0) {
		b.t.Fatalf("%s\ngot the error %v, want %q", tasks, err, faults)
	}
	for _, fault := range faults {
		if !strings.Contains(err.Error(), fault) {
			b.t.Errorf("the error lacks %q:\n%v", fault, err)
		}
	}
	return report
}
