package job_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

func TestResumeGoesOnWithTheSameValues(t *testing.T) {
	b := newBench(t)
	var clocks []time.Time
	b.acts["first"] = func(_ context.Context, scope *job.Scope) error {
		scope.Set(job.Variable{Name: "big", Value: int64(1<<62 + 1)})
		return nil
	}
	b.acts["y"] = func(_ context.Context, scope *job.Scope) error {
		if clocks = append(clocks, scope.Clock()); len(clocks) < 3 {
			return errors.New("not yet")
		}
		return nil
	}
	b.write("inner.yaml", tasks("in = do: 'in${v}'", "work = do: '${v}'"))
	text := "params: {big: 0}\n" + tasks("first", "r = rows: [x, y, z]", "e = run: inner.yaml, for_each: r",
		"say = do: '${big} ${p} ${job_date}'", "tidy always: job", "mail on_failure: job")
	asOf, _ := loader.ParseMoment("2024-02-03")
	b.Run.AsOf, b.Setup.Params = &asOf, map[string]string{"p": "given"}
	b.expect(text, "first inx x iny y tidy mail", "task e[2]/work")

	b.Run.AsOf, b.Setup.Params, b.Resume = nil, nil, &job.Resume{}
	b.expect(text, "y tidy mail", "not yet")
	report := b.expect(text, "y inz z 4611686018427387905 given 2024-02-03 tidy")
	if !clocks[0].Equal(clocks[2]) || !report.Resumed || !report.Tasks[0].Kept {
		t.Errorf("clocks %v, report %+v", clocks, report)
	}
	b.expect(text, "", "ended well")
}

func TestResumeRefusals(t *testing.T) {
	b := newBench(t)
	b.Resume = &job.Resume{}
	b.expect(tasks("bad"), "", "no run to resume")
	b.Resume = nil
	b.expect(tasks("bad"), "bad", "went wrong")
	b.Resume = &job.Resume{Skip: []string{"bat"}}
	b.expect(tasks("bad"), "", "Did you mean bad?")
	b.Resume, b.Run.AsOf = &job.Resume{}, &loader.Moment{}
	b.expect(tasks("bad"), "", "--as-of")
}

func TestACommitInDoubtIsNotRepeatedUnasked(t *testing.T) {
	for _, c := range []struct {
		keys   string
		resume job.Resume
		did    string
	}{{"", job.Resume{Redo: []string{"load"}}, "load z"}, {"", job.Resume{Skip: []string{"load"}}, "z"}, {"repeatable: true", job.Resume{}, "load z"}} {
		b, text := newBench(t), tasks("a", "load "+c.keys, "z")
		b.acts["load"] = fails(loader.Errorf("no answer").Doubted())
		b.expect(text, "a load", "no answer")
		if b.acts["load"], b.Resume = nil, (&job.Resume{}); c.keys == "" {
			b.expect(text, "", "task load did not finish", `--redo "load"`)
		}
		b.Resume = &c.resume
		b.expect(text, c.did)
	}
}

func TestRedoAndSkipTakeAWholeJob(t *testing.T) {
	for did, resume := range map[string]*job.Resume{"a load z": {Redo: []string{"in"}}, "z": {Skip: []string{"in"}}} {
		b, text := newBench(t), tasks("first", "in = run: inner.yaml", "z")
		b.write("inner.yaml", tasks("a", "load"))
		b.acts["load"] = fails(loader.Errorf("no answer").Doubted())
		b.expect(text, "first a load", "no answer")
		b.acts["load"], b.Resume = nil, resume
		b.expect(text, did)
	}
}

// Wherever a run is killed, each task's effect happens once: the resumed run does it, or asks.
func TestResumeAfterAKillAtAnyPoint(t *testing.T) {
	text := "params: {n: 0}\n" + tasks("s", "up = set_variables: {compute: {n: ':n + 1'}}, whenever: [s, more]", "r = rows: [x, y], whenever: up",
		"e = run: inner.yaml, for_each: r, whenever: r", "more = condition: ':n < 2', whenever: e", "last whenever: more.false")
	want := strings.Fields("s x1 y1 x2 y2 last")
	for left, finished := 0, false; !finished; left++ {
		b := newBench(t)
		b.write("inner.yaml", tasks("w = do: '${v}${n}'"))
		var effects []string
		for _, word := range want {
			b.acts[word] = func(ctx context.Context, scope *job.Scope) error {
				if b.journal.dead() {
					return nil
				}
				scope.Committing(ctx)
				effects = append(effects, word)
				return nil
			}
		}
		b.journal.left = new(left)
		b.expect(text, strings.Join(want, " "))
		if finished = !b.journal.dead(); finished {
			break
		}
		b.journal.left, b.Resume = nil, &job.Resume{}
		_, err := job.Run(t.Context(), b.read(text), b.Settings)
		if err != nil {
			mustSay(t, err, "did not finish")
			b.Resume.Skip = []string{strings.Fields(err.Error())[1]}
			_, err = job.Run(t.Context(), b.read(text), b.Settings)
		}
		if err != nil || !slices.Equal(effects, want) {
			t.Fatalf("killed after %d entries: effects %v, error %v", left, effects, err)
		}
	}
}

func TestSecretsAreNotStored(t *testing.T) {
	b := newBench(t)
	text := tasks("s = set_variables: {api_token: '${db_password}2', plain: x}", "r = rows: ['postgres://u:hush3@h/d']", "bad",
		"say = do: '${api_token} ${plain} ${v}', for_each: r, after: bad")
	b.Setup.Params = map[string]string{"db_password": "hush"}
	if !job.IsSecret("alert_url", "https://chat.example.com/hooks/0123456789abcdefABCDEF") || job.IsSecret("passenger", "https://example.com/a.csv") {
		t.Error("a webhook's address is secret, and not every one")
	}
	b.expect(text, "bad", "went wrong")
	b.Resume, b.Setup.Params, b.acts["bad"] = &job.Resume{}, nil, nil
	if b.expect(text, "", "-p db_password=VALUE"); strings.Contains(b.journal.stored, "hush") {
		t.Errorf("stored %s", b.journal.stored)
	}
	b.Setup.Params = map[string]string{"db_password": "hush"}
	b.expect(text, "bad hush2 x postgres://u:hush3@h/d")
}

// flakyJournal fails its first writes.
type flakyJournal struct {
	job.Journal
	failures int
}

func (j *flakyJournal) Append(ctx context.Context, entries []job.Entry) error {
	if j.failures--; j.failures >= 0 {
		return errors.New("the disk is full")
	}
	return j.Journal.Append(ctx, entries)
}

func TestAJournalThatFailsStopsNothingAndCatchesUp(t *testing.T) {
	b := newBench(t)
	b.Journal = &flakyJournal{Journal: b.journal, failures: 3}
	b.expect(tasks("a", "b", "bad"), "a b bad", "went wrong")
	b.Resume, b.acts["bad"] = &job.Resume{}, nil
	b.expect(tasks("a", "b", "bad"), "bad")
}
