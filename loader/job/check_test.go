package job_test

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

func TestEveryMistakeIsFoundWithItsLine(t *testing.T) {
	b := newBench(t)
	b.write("pipe.yaml", "steps:\n- generate: {rowz: 1}")
	b.write("fine.yaml", "params: {night: 1}\n"+tasks("a"))
	b.write("self.yaml", tasks("again = run: self.yaml"))
	lines := [][2]string{
		{"max_parallels: 2", "Did you mean max_parallel?"},
		{"timeout: 30", "length of time"},
		{"max_passes: 0", "at least 1"},
		{"tasks:", ""},
		{"- {name: a, do: x}", ""},
		{"- {name: a, do: x}", "line 5 is also called"},
		{"- {name: b, rnu: x}", "Did you mean run?"},
		{"- {name: c}", "no action"},
		{"- {name: d, do: x, log: y}", "one action"},
		{"- {name: e, do: x, aftr: a}", "Did you mean after?"},
		{"- {name: f, do: x, after: [aa]}", "no task named \"aa\""},
		{"- {name: g, do: x, else: a}", "no test"},
		{"- {name: h, do: x, after: h}", "waits for itself"},
		{"- {name: i, do: x, whenever: i}", "nothing starts the loop"},
		{"- {name: j, do: x, whenever: a.broke}", "Choose from: done"},
		{"- {name: k, do: x, whenever: a, after: a}", "cannot stand beside"},
		{"- {name: l, do: '${nope}'}", "${nope} is not set"},
		{"- {name: m, condition: 'n = 1'}", "Write a variable as :n"},
		{"- {name: n, do: x, when: ':nope = 1'}", ":nope is not set"},
		{"- {name: o, do: x, retries: some}", "whole number"},
		{"- {name: p, run: missing.yaml}", "missing.yaml"},
		{"- {name: q, run: fine.yaml, params: {nigth: 2}}", "Did you mean night?"},
		{"- {name: r, do: x, for_each: zz}", "no task named"},
		{"- {name: s, do: {word: x, on_error: skip}}", "no option \"on_error\""},
		{"- {name: t, do: x, on_failure: []}", "names no task"},
		{"- {name: u, do: x, after: }", "no task named"},
		{"- {name: v, run: pipe.yaml}", ""},
		{"- {name: w, run: self.yaml}", ""},
	}
	want := map[string]string{"pipe.yaml line 2": "rowz", "self.yaml line 2": "runs itself"}
	text := ""
	for i, line := range lines {
		if text += line[0] + "\n"; line[1] != "" {
			want[fmt.Sprintf("job.yaml line %d", i+1)] = line[1]
		}
	}
	report, err := job.Run(t.Context(), b.read(text), b.Settings)
	for _, fault := range loader.Errors(err) {
		place := strings.TrimPrefix(fault.String(), b.dir)[1:]
		if words, expected := want[place]; !expected || !strings.Contains(fault.Error(), words) || !fault.Invalid {
			t.Errorf("unexpected: %v", fault)
		}
		delete(want, place)
	}
	if len(want) > 0 || report != nil || len(b.did) > 0 {
		t.Errorf("not found: %v; did %v", want, b.did)
	}
}

func TestCheckAllowsForVariablesThatTasksSet(t *testing.T) {
	b := newBench(t)
	b.write("real.yaml", tasks("say = do: '${late} ${p}'"))
	text := "params: {which: none}\n" + tasks("in = run: '${which}.yaml', after: s", "s = set_variables: {which: real, late: x}")
	b.Setup.Params = map[string]string{"p": "y"}
	b.expect(text, "x y")
	b.Setup.Params = nil
	b.expect(tasks("s = set_variables: {late: x}", "say = do: '${lat}'"), "", "${lat} is not set")
	b.write("wrong.yaml", tasks("x = do: {wrod: '${v}'}"))
	b.expect(tasks("r = rows: [x]", "in = run: wrong.yaml, params: {v: '${v}'}, for_each: r"), "", "Did you mean word?")
}

func TestCheckAllowsForBlankParametersThatTheRunFills(t *testing.T) {
	b := newBench(t)
	b.write("pipe.yaml", "params: {v: null}\nsteps:\n- inline_input: {fields: '${v}', rows: [[1]]}")
	b.write("inner.yaml", "params: {v: ''}\n"+tasks("say = do: '${v}'"))
	b.expect(tasks("r = rows: [x]", "p = run: pipe.yaml, for_each: r", "j = run: inner.yaml, for_each: r"), "x")
	b.expect(tasks("s = set_variables: {v: y}", "p = run: pipe.yaml", "j = run: inner.yaml"), "y")
	b.expect(tasks("a", "p = run: pipe.yaml"), "", "fields")
}

func TestAStrayParameterIsRefused(t *testing.T) {
	b := newBench(t)
	b.write("inner.yaml", "params: {night: 1}\n"+tasks("a"))
	b.Setup.Params = map[string]string{"night": "2"}
	b.expect(tasks("in = run: inner.yaml"), "a")
	b.Setup.Params = map[string]string{"nigth": "2"}
	b.expect(tasks("r = rows: [x]", "e = do: '${v}', for_each: r", "in = run: inner.yaml"), "", `parameter "nigth"`)
}

func TestADocumentIsWrittenAsItIsRead(t *testing.T) {
	const text = `name: night
params: {n: 1}
max_parallel: 2
tasks:
  - name: a
    after: []
    run: a.yaml
    timeout: 5m
    at: [1, 2]
  - name: b
    whenever: [a, b.failed]
    for_each: a
    log: {message: x, level: error}
  - name: c
    always: job
    dummy: {}
`
	b := newBench(t)
	if written, err := b.read(text).YAML(b.Registry); err != nil || string(written) != text {
		t.Errorf("got %s, %v", written, err)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(tasks("a", "b whenever: [a, b.failed], for_each: a", "c always: job, when: 1 = 1", "t = condition: 1 = 2", "e else: t"))
	f.Add("max_parallel: 2\nparams: {a: '${b}'}\ntasks:\n- &x {set_variables: {a: b}, after: []}\n- {<<: *x, name: y}")
	f.Fuzz(func(t *testing.T, text string) {
		b := newBench(t)
		b.Run.DryRun, b.acts["hang"], b.Source = true, nil, noFiles{}
		if parsed, _ := b.Registry.Parse(job.File{Name: "job.yaml", Text: []byte(text)}); parsed.Job != nil {
			if report, _ := job.Run(t.Context(), parsed.Job, b.Settings); report != nil && len(report.Tasks) < len(parsed.Job.Tasks) {
				t.Errorf("a task is not accounted for: %s", statuses(report))
			}
		}
	})
}

type noFiles struct{}

func (noFiles) Fetch(context.Context, job.File, string) (job.File, error) {
	return job.File{}, fs.ErrNotExist
}
