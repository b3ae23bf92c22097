package job_test

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

// tasks writes a job from tasks in the form "NAME keys". One without an action does its name.
func tasks(lines ...string) string {
	text := "tasks:\n"
	for _, line := range lines {
		name, keys, _ := strings.Cut(line, " ")
		keys, acts := strings.CutPrefix(keys, "= ")
		if !acts {
			keys = "do: " + name + ", " + keys
		}
		text += "- {name: " + name + ", " + keys + "}\n"
	}
	return text
}

func TestOrder(t *testing.T) {
	const yes, no = "t = condition: 1 = 1", "t = condition: 1 = 2"
	for _, c := range []struct{ name, job, did, fault string }{
		{"written order", tasks("a", "b", "c after: a"), "a b c", ""},
		{"links before order", tasks("a after: [b, c]", "b", "c"), "b c a", ""},
		{"a list stops at a failure", tasks("a", "bad", "c"), "a bad", "task bad, "},
		{"an independent task goes on", tasks("bad", "b after: []", "c after: bad", "d after: b"), "bad b d", "went wrong"},
		{"a handler does not mend the job", tasks("bad", "mail on_failure: bad", "then after: mail"), "bad mail then", "went wrong"},
		{"no failure, no handler", tasks("a", "mail on_failure: a", "then after: mail", "tidy always: a", "b"), "a tidy b", ""},
		{"a failure further up", tasks("bad", "b after: bad", "mail on_failure: b", "tidy always: b"), "bad mail tidy", "went wrong"},
		{"the whole job, well", tasks("mail on_failure: job", "ok after: job", no, "a after: t", "b"), "b ok", ""},
		{"the whole job, badly", tasks("tidy always: job", "mail on_failure: job", "ok after: job", "a", "bad"), "a bad tidy mail", "went wrong"},
		{"a handler sees the one above", tasks("a", "bad always: job", "mail on_failure: job"), "a bad mail", "went wrong"},
		{"a handler alone", tasks("mail on_failure: job"), "", ""},
		{"may fail", tasks("bad may_fail: true", "b after: bad", "note on_failure: bad", "c", "mail on_failure: job"), "bad b note c", ""},
		{"true", tasks(yes, "a after: t", "b else: t", "c whenever: [a, b]"), "a c", ""},
		{"false", tasks(no, "a after: t", "a2 after: a", "b else: t", "c whenever: [a, b]", "mail on_failure: job"), "b c", ""},
		{"a test that guards nothing", tasks(no, "a"), "", "1 = 2 is not true"},
		{"a test whose failure is awaited", tasks(no, "a after: t", "mail on_failure: t"), "mail", "is not true"},
		{"when", tasks("a when: 1 = 2", "b after: a", "c when: 1 = 1"), "c", ""},
		{"abort", tasks("a", "x = abort: enough, after: a", "b after: a", "mail on_failure: job", "then after: mail"), "a mail then", "enough"},
		{"reached twice", tasks("s", "a whenever: s", "c whenever: [a, b]", "b whenever: s", "last after: c"), "s a c b c last", ""},
		{"hops past a handled failure", tasks("bad may_fail: true", "a whenever: bad", "b whenever: bad.failed", "c whenever: bad.ended"), "bad b c", ""},
		{"a loop", "params: {n: 0}\n" + tasks("s", "up = set_variables: {compute: {n: ':n + 1'}}, whenever: [s, more]",
			"say = do: 'n${n}', whenever: up", "more = condition: ':n < 3', whenever: say", "out whenever: more.false", "last after: say"), "s n1 n2 n3 out last", ""},
		{"a loop without end", "max_passes: 3\n" + tasks("s", "a whenever: [s, a.ended], may_fail: true", "mail on_failure: job"), "s a a a mail", "come here 3 times"},
		{"each row", tasks("r = rows: [x, y]", "e = do: '${v}', for_each: r", "z"), "x y z", ""},
		{"no rows", tasks("r = rows: []", "e = do: '${v}', for_each: r", "z after: e"), "z", ""},
		{"some rows", tasks("r = rows: [x, y, z]", `e = do: '${v}', for_each: r, when: ":v <> 'y'"`), "x z", ""},
		{"a bad row stops the rest", tasks("r = rows: [x, bad, z]", "e = do: '${v}', for_each: r"), "x bad", "task e[2]"},
		{"unless it may fail", tasks("r = rows: [x, bad, z]", "e = do: '${v}', for_each: r, may_fail: true"), "x bad z", ""},
		{"rows pass through tasks", tasks("r = rows: [x, y]", "a whenever: r", "e = do: '${v}', for_each: previous, whenever: a"), "a x y", ""},
		{"a task without rows", tasks("a", "e for_each: a"), "a", "no result from a"},
		{"not another task's rows", tasks("r = rows: [x]", "a after: r", "e for_each: a"), "a", "no result from a"},
		{"rows pass down a list", tasks("r = rows: [x, y]", "a = do: '${previous_rows}'", "e = do: '${v}', for_each: previous"), "2 x y", ""},
		{"what went wrong", tasks("bad", "m = do: '${job_name} ${job_status} ${failed_tasks} ${previous_status}', on_failure: job"), "bad job failed bad failed", "went wrong"},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := newBench(t).expect(c.job, c.did, strings.FieldsFunc(c.fault, func(r rune) bool { return r == '\n' })...)
			if (report.Status == loader.Done) != (c.fault == "") {
				t.Errorf("the status is %s", report.Status)
			}
		})
	}
}

func TestReportTellsWhyATaskDidNotRun(t *testing.T) {
	report := newBench(t).expect(tasks("t = condition: 1 = 2", "a after: t", "bad", "b"), "bad", "went wrong")
	if got := statuses(report); got != "t:false a:skipped bad:failed b:blocked" {
		t.Error(got)
	}
}

// takes runs test on a clock that stands still while anything can run, and checks how far it moved.
func takes(t *testing.T, least, most time.Duration, test func(*bench)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		if test(newBench(t)); time.Since(started) < least || time.Since(started) > most {
			t.Errorf("it took %s, want %s to %s", time.Since(started), least, most)
		}
	})
}

func TestSideBySide(t *testing.T) {
	for parallel, want := range map[int]time.Duration{1: 5 * time.Minute, 2: 3 * time.Minute, 9: 2 * time.Minute} {
		takes(t, want, want, func(b *bench) {
			b.expect(fmt.Sprintf("max_parallel: %d\n", parallel)+tasks("a = sleep: 1m", "b = sleep: 1m", "c = sleep: 1m", "d = sleep: 1m", "e = sleep: 1m, after: [a, d]"), "")
		})
	}
	takes(t, time.Minute, time.Minute, func(b *bench) {
		b.expect("max_parallel: 2\n"+tasks("a = sleep: 1m", "bad", "c"), "bad c", "went wrong")
	})
}

func TestTimeouts(t *testing.T) {
	takes(t, time.Minute, time.Minute, func(b *bench) {
		b.expect("retries: 3\n"+tasks("hang timeout: 1m", "mail on_failure: hang"), "hang mail", "task hang", "timed out after 1m")
	})
	takes(t, 61*time.Minute, 61*time.Minute, func(b *bench) {
		b.expect("timeout: 1h\n"+tasks("hang may_fail: true", "b after: []", "tidy = sleep: 1m, always: job", "mail on_failure: job"), "hang mail", "job job timed out after 1h")
	})
	takes(t, time.Minute, time.Minute, func(b *bench) {
		b.write("inner.yaml", tasks("hang", "late"))
		b.expect(tasks("in = run: inner.yaml, timeout: 1m", "mail on_failure: job"), "hang mail", "task in/hang", "timed out")
	})
	takes(t, 2*time.Minute, 2*time.Minute, func(b *bench) {
		b.acts["commit"] = func(ctx context.Context, scope *job.Scope) error {
			scope.Committing(ctx)
			time.Sleep(2 * time.Minute)
			return nil
		}
		report := b.expect("timeout: 1m\n"+tasks("commit", "b", "mail on_failure: job"), "commit mail", "timed out")
		if got := statuses(report); got != "commit:done b:blocked mail:done" {
			t.Error(got)
		}
	})
}

func TestAStoppedJobStartsNothingMore(t *testing.T) {
	b := newBench(t)
	ctx, stop := context.WithCancel(t.Context())
	b.acts["a"] = func(context.Context, *job.Scope) error { stop(); return ctx.Err() }
	report, err := job.Run(ctx, b.read(tasks("a may_fail: true", "b", "mail on_failure: job")), b.Settings)
	if mustSay(t, err, "stopped"); report.Status != loader.Cancelled || statuses(report) != "a:cancelled b:blocked mail:blocked" {
		t.Error(report.Status, statuses(report))
	}
}

func TestRetries(t *testing.T) {
	passing := &loader.Error{Message: "deadlock", Passing: true}
	const rules = "retries: 3\nretry_wait: 4s\n"
	takes(t, 28*time.Second, 35*time.Second, func(b *bench) {
		b.acts["a"] = fails(loader.Errorf("in a step: %w", passing))
		b.expect(rules+tasks("a"), "a a a a", "deadlock")
	})
	takes(t, time.Second, 2*time.Second, func(b *bench) {
		b.acts["a"] = func(_ context.Context, scope *job.Scope) error {
			scope.Set(job.Variable{Name: "x", Value: "lost"})
			b.acts["a"] = nil
			return passing
		}
		if report := b.expect("params: {x: kept}\n"+tasks("a retries: 1, retry_wait: 1s", "b = do: '${x}'"), "a a kept"); report.Tasks[0].Attempts != 2 {
			t.Errorf("%+v", report.Tasks[0])
		}
	})
	for name, act := range map[string]job.TaskFunc{
		"bad data": fails(loader.Errorf("no: not a date")),
		"in doubt": fails(loader.Errorf("no: %w", passing).Doubted()),
		"in part": func(_ context.Context, scope *job.Scope) error {
			scope.LeftChanges()
			return loader.Errorf("no: %w", passing)
		},
	} {
		takes(t, 0, 0, func(b *bench) {
			b.acts[name] = act
			b.expect(rules+tasks("a = do: "+name), name, "no: ")
		})
	}
	takes(t, 0, 0, func(b *bench) {
		b.acts["a"] = fails(passing)
		b.write("inner.yaml", tasks("first", "a"))
		b.expect(rules+tasks("in = run: inner.yaml"), "first a", "deadlock")
	})
}

func TestAJobDoesNotOverlapItself(t *testing.T) {
	b := newBench(t)
	b.write("inner.yaml", tasks("probe"))
	b.acts["probe"] = func(ctx context.Context, _ *job.Scope) error {
		inner, _ := job.Disk{}.Fetch(ctx, job.File{}, filepath.Join(b.dir, "inner.yaml"))
		parsed, _ := b.Registry.Parse(inner)
		for _, doc := range []*job.Document{b.read(tasks("twice")), parsed.Job} {
			_, err := job.Run(ctx, doc, b.Settings)
			mustSay(t, err, "is running already")
		}
		return nil
	}
	b.expect(tasks("in = run: inner.yaml", "again = run: inner.yaml"), "probe probe")
	b.expect(tasks("free"), "free")
	if left, _ := filepath.Glob(filepath.Join(b.dir, ".*")); len(left) > 0 && runtime.GOOS != "windows" {
		t.Errorf("left %v", left)
	}
}

func TestADryRunLeavesALoopAndRecordsNothing(t *testing.T) {
	b := newBench(t)
	b.Run.DryRun = true
	b.expect(tasks("s = sleep: 9h", "a whenever: [s, a.ended]"), strings.TrimSpace(strings.Repeat("a ", 10)))
	if last, _ := b.journal.Last(t.Context(), filepath.Join(b.dir, "job.yaml")); last != nil {
		t.Errorf("recorded %+v", last)
	}
}
