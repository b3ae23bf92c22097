package job_test

import (
	"testing"

	"github.com/ladle-etl/ladle/loader"
)

func TestVariablesPassDownAndReachUp(t *testing.T) {
	b := newBench(t)
	b.write("mid.yaml", "params: {a: mid, m: mid}\n"+tasks("in = run: leaf.yaml", "say = do: '${job_name}:${a},${own},${up},${top}'"))
	b.write("leaf.yaml", tasks("say = do: '${job_name}:${a},${m}'", "s1 = set_variables: {own: leaf}",
		"s2 = set_variables: {values: {up: leaf}, scope: parent}", "s3 = set_variables: {values: {top: leaf}, scope: root}"))
	const head = "params: {a: default, own: '-', up: '-', top: '-'}\n"
	say := "say = do: '${job_name}:${a},${own},${up},${top}'"
	b.Setup.Params = map[string]string{"A": "given"}
	b.expect(head+tasks("in = run: mid.yaml", say), "leaf:given,mid mid:given,-,leaf,leaf job:given,-,-,leaf")
	b.expect(head+tasks("in = run: mid.yaml, inherit: false, params: {m: '${a}!'}"), "leaf:mid,given! mid:mid,-,leaf,leaf")
}

func TestPipelinesGiveAndTakeVariablesAndRows(t *testing.T) {
	b := newBench(t)
	b.write("give.yaml", `
params: {base: 0}
steps:
- inline_input: {fields: [n], rows: [[1], [2], [null]]}
- compute: {fields: {n: "cast(n as integer) + :base", day: "date '2024-01-31'", even: "n = 12"}}
- rows_output:`)
	b.write("take.yaml", `
steps:
- rows_input: {fields: [n, day, even]}
- filter: {where: even}
- set_variables: {variables: {found: "n || ' ' || cast(day + 1 as text) || ' ' || :job_date"}}`)
	asOf, _ := loader.ParseMoment("2023-05-06")
	b.Run.AsOf = &asOf
	b.expect("params: {base: 10}\n"+tasks("g = run: give.yaml", "e = do: '${n}/${even}', for_each: g", "t = run: take.yaml, after: g", "say = do: '${found}'"),
		"11/false 12/true / 12 2024-02-01 2023-05-06")
}

func TestAPipelineBindsARowsFields(t *testing.T) {
	b := newBench(t)
	b.write("each.yaml", "steps:\n- generate: {rows: 1}\n- filter: {where: ':v is not null'}\n- set_variables: {variables: {all: ':all || :v'}}")
	b.expect("params: {all: '>'}\n"+tasks("r = rows: [x, y]", "e = run: each.yaml, for_each: r", "say = do: '${all}'"), ">xy")
}

func TestAHandlerJobIsToldOfTheFailure(t *testing.T) {
	b := newBench(t)
	b.write("alert.yaml", tasks("say = do: '${failed_tasks}:${job_status}'"))
	b.expect(tasks("bad", "alert = run: alert.yaml, on_failure: job"), "bad bad:failed", "went wrong")
}

func TestCheckAllowsOnlyForVariablesThatAreReallyUnset(t *testing.T) {
	b := newBench(t)
	const first = "tasks:\n- {name: first, do: a}\n- set_variables: {late: 1s}\n"
	b.expect(first+"- sleep: ${late}x", "a", "takes a length of time")
	b.expect(first+"- sleep: '$${late} is not set'", "", "takes a length of time")
}
