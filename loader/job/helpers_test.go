package job_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
	"github.com/ladle-etl/ladle/loader/steps"
)

// bench runs jobs with two more tasks. `do: WORD` notes its word, and acts as the test has
// arranged for that word. `rows: [a, b]` hands on a row for each value, in the field v.
type bench struct {
	job.Settings
	t       *testing.T
	dir     string
	journal *storedJournal

	mu   sync.Mutex
	did  []string
	acts map[string]job.TaskFunc
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t, dir: t.TempDir(), journal: &storedJournal{}, acts: map[string]job.TaskFunc{}}
	b.Registry = &job.Registry{Tasks: append(job.Specs(), b.doSpec(), rowsSpec())}
	b.Setup.Registry, b.Journal = &loader.Registry{Steps: steps.Specs()}, b.journal
	b.acts["bad"] = fails(loader.Errorf("it went wrong"))
	b.acts["hang"] = func(ctx context.Context, _ *job.Scope) error { <-ctx.Done(); return ctx.Err() }
	return b
}

func fails(err error) job.TaskFunc { return func(context.Context, *job.Scope) error { return err } }

func (b *bench) doSpec() *job.Spec {
	return &job.Spec{
		Spec: loader.Spec{Kind: "do", Options: []loader.Option{{Name: "word", Type: loader.TextOption, Required: true}}}, Short: "word",
		New: func(options *loader.Options) (job.Task, error) {
			return job.TaskFunc(func(ctx context.Context, scope *job.Scope) error {
				b.mu.Lock()
				b.did = append(b.did, options.Text("word"))
				act := b.acts[options.Text("word")]
				if b.mu.Unlock(); act == nil {
					return nil
				}
				return act(ctx, scope)
			}), nil
		},
	}
}

func rowsSpec() *job.Spec {
	return &job.Spec{
		Spec: loader.Spec{Kind: "rows", Options: []loader.Option{{Name: "of", Type: loader.ListOption}}}, Short: "of",
		New: func(options *loader.Options) (job.Task, error) {
			return job.TaskFunc(func(_ context.Context, scope *job.Scope) error {
				rows := job.NewRows([]loader.Field{{Name: "V"}})
				for _, value := range options.List("of") {
					rows.Values = append(rows.Values, []any{value})
				}
				scope.SetRows(rows)
				return nil
			}), nil
		},
	}
}

func (b *bench) write(name, text string) {
	b.t.Helper()
	if err := os.WriteFile(filepath.Join(b.dir, name), []byte(text), 0o600); err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) read(text string) *job.Document {
	b.t.Helper()
	path := filepath.Join(b.dir, "job.yaml")
	parsed, err := b.Registry.Parse(job.File{Name: path, ID: path, Text: []byte(text)})
	if err != nil || parsed.Job == nil {
		b.t.Fatalf("no job: %v", err)
	}
	return parsed.Job
}

// expect runs a job, in which the do tasks must note these words. Its error must have each of the faults, or be nil without any.
func (b *bench) expect(text, did string, faults ...string) *job.Report {
	b.t.Helper()
	b.did = nil
	report, err := job.Run(b.t.Context(), b.read(text), b.Settings)
	if got := strings.Join(b.did, " "); got != did {
		b.t.Errorf("did %q, want %q (error: %v)", got, did, err)
	}
	mustSay(b.t, err, faults...)
	return report
}

func mustSay(t *testing.T, err error, faults ...string) {
	t.Helper()
	if (err != nil) != (len(faults) > 0) {
		t.Fatalf("got the error %v, want %q", err, faults)
	}
	for _, fault := range faults {
		if !strings.Contains(err.Error(), fault) {
			t.Errorf("the error lacks %q:\n%v", fault, err)
		}
	}
}

func statuses(report *job.Report) string {
	var words []string
	for _, task := range report.Tasks {
		words = append(words, task.Name+":"+string(task.Status))
	}
	return strings.Join(words, " ")
}

// storedJournal passes everything through JSON. It stops taking entries, as a killed process would, once left is zero.
type storedJournal struct {
	job.MemoryJournal
	left   *int
	stored string
}

func (j *storedJournal) dead() bool { return j.left != nil && *j.left <= 0 }

func (j *storedJournal) Last(ctx context.Context, id string) (record *job.Record, err error) {
	last, _ := j.MemoryJournal.Last(ctx, id)
	text, err := json.Marshal(last)
	if j.stored = string(text); err == nil {
		err = json.Unmarshal(text, &record)
	}
	return record, err
}

func (j *storedJournal) Append(ctx context.Context, entries []job.Entry) error {
	if j.dead() {
		return nil
	} else if j.left != nil {
		*j.left--
	}
	return j.MemoryJournal.Append(ctx, entries)
}

func (j *storedJournal) End(ctx context.Context, report *job.Report) error {
	if j.dead() {
		return nil
	}
	return j.MemoryJournal.End(ctx, report)
}
