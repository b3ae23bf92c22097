package job_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

// withTell adds `tell: WORD`, which is `do` as a task that only notifies.
func withTell(b *bench) *bench {
	tell := b.doSpec()
	tell.Kind, tell.Category = "tell", job.NotifyCategory
	b.Registry.Tasks = append(b.Registry.Tasks, tell)
	return b
}

const handlers = `
- {name: clean, on_failure: job, do: cleaned}
- {name: alert, on_failure: job, tell: "${job_status}"}
- {name: good, after: job, tell: good}
`

func TestAJobThatCannotStartSendsItsAlerts(t *testing.T) {
	b := withTell(newBench(t))
	for text, fault := range map[string]string{
		"tasks:\n- run: gone.yaml":                      "gone.yaml",
		"tasks:\n- do: ${unset}":                        "unset",
		"tasks:\n- doo: a":                              "no action",
		"tasks:\n- {do: a, after: nothing}":             "no task named",
		"timeout: soon\nretries: x\ntasks:\n- do: a":    "length of time",
		"params: {a: \"${unset}\"}\ntasks:\n- do: ${a}": "unset",
	} {
		b.expect(text+handlers, "failed", fault)
	}
	b.Run.DryRun = true
	b.expect("tasks:\n- doo: a"+handlers, "", "no action")
}

func TestAnOverlapAlertsAndLeavesTheRunToResume(t *testing.T) {
	b := withTell(newBench(t))
	const text = "tasks:\n- {name: a, do: first}\n- {name: b, do: again}" + handlers
	b.acts["again"] = func(ctx context.Context, _ *job.Scope) error {
		_, err := job.Run(ctx, b.read(text), b.Settings)
		return err
	}
	b.expect(text, "first again failed cleaned failed", "running already")
	b.expect("tasks:\n- doo: a"+handlers, "failed", "no action")
	b.acts["again"], b.Resume = nil, &job.Resume{}
	b.expect(text, "again good")
}

func TestAnAlertMayQuoteWhatWasNeverSet(t *testing.T) {
	const text = "tasks:\n- do: bad\n- set_variables: {rows: 1, night: 2, token: 3}\n- on_failure: job\n  tell: "
	b := withTell(newBench(t))
	b.expect(text+"${rows}, ${night}", "bad (not set), (not set)", "it went wrong")
	b.expect(text+"${token}", "bad", "it went wrong", "token")
}

func TestAnAlertQuotesNoSecret(t *testing.T) {
	b := withTell(newBench(t))
	b.Env, b.acts["leak"] = []string{"SHOP_TOKEN=sesame"}, fails(loader.Errorf("sesame and hunter2 were refused"))
	b.expect("tasks:\n- set_variables: {password: hunter2}\n- do: leak\n- {when: \":job_errors like '%xxxxx and xxxxx%'\", on_failure: job, tell: clean}",
		"leak clean", "xxxxx and xxxxx were refused")
}

func TestATaskThatCannotBeStoppedIsLeftBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t)
		b.acts["deaf"] = func(ctx context.Context, scope *job.Scope) error {
			time.Sleep(time.Hour)
			scope.Committing(ctx)
			t.Error("it went on to commit")
			return nil
		}
		b.acts["mute"] = func(ctx context.Context, scope *job.Scope) error {
			scope.Committing(ctx)
			time.Sleep(time.Hour)
			return nil
		}
		const alert = "\n- {name: alert, on_failure: job, do: alert}"
		b.write("inner.yaml", "tasks: [do: deaf]")
		b.expect("timeout: 1m\ntasks:\n- run: inner.yaml"+alert, "deaf alert", "task inner/do", "timed out after 1m0s", "left behind")
		b.expect("tasks:\n- {do: mute, timeout: 1m}"+alert, "mute alert", "may stand")
		b.Resume = &job.Resume{}
		b.expect("tasks:\n- do: mute"+alert, "", "--redo")
		time.Sleep(2 * time.Hour)
	})
}

func TestADryRunExcusesWhatAnEarlierTaskMayMake(t *testing.T) {
	b := newBench(t)
	b.Run.DryRun, b.acts["lacks"] = true, fails(loader.Errorf("there is no table").Lacked())
	b.expect("tasks: [do: lacks]", "lacks", "no table")
	report := b.expect("tasks: [{name: a, do: a}, {name: b, do: lacks}, {name: c, do: c}]", "a lacks c")
	if got := statuses(report); got != "a:done b:skipped c:done" {
		t.Error(got)
	}
	b.Run.DryRun = false
	b.expect("tasks: [{name: a, do: a}, {name: b, do: lacks}]", "a lacks", "no table")
}
