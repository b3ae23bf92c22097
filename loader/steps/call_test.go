package steps_test

import (
	"context"
	"fmt"
	"testing"
)

func TestPipelineTakesAndGivesRows(t *testing.T) {
	b := newBench(t)
	b.Write(t, "lib/pick.yaml", "params: {city: Rome}\n"+list(`rows_input: {fields: city}`, `filter: {where: "city = :city"}`,
		`pipeline: {path: tag.yaml}`, `name: picked, rows_output: `, `name: others, from: filter.false, rows_output: `))
	b.Write(t, "lib/tag.yaml", list(`rows_input: `, `compute: {fields: {name: "name || :mark || :city"}}`, `select: {keep: name}`, `rows_output: `))
	b.Params = map[string]string{"mark": "@"}
	b.Expect(t, chain(people, `pipeline: {path: lib/pick.yaml}`), "name", "Ed@Rome")
	b.Expect(t, "params: {city: Oslo}\n"+chain(people, `pipeline: {path: lib/pick.yaml, params: [city]}`), "name", "Ann@Oslo", "Di@Oslo")

	report := b.MustRun(t, chain(people, `name: a, pipeline: {path: lib/pick.yaml, params: {city: Oslo}}`,
		`name: b, from: a.others, pipeline: {path: lib/pick.yaml, params: {city: Bern}}`))
	expectRows(t, report, "collect", "Cy@Bern")
	if read := stepReport(t, report, "a/pipeline/compute").Read; read != 2 || report.Rows != nil {
		t.Errorf("the inner step read %d rows; the job would get %v", read, report.Rows)
	}
	b.Refuse(t, chain(people, `pipeline: {path: lib/pick.yaml, params: {citty: Oslo}}`), "Did you mean city?")
	b.Refuse(t, chain(people, ids, `pipeline: {path: lib/pick.yaml}`), "step pipeline/rows_input", "pick.yaml line 3", `no field "city"`)
}

func TestPipelineWithSeveralInputsOrNone(t *testing.T) {
	b := newBench(t)
	b.Write(t, "swap.yaml", list(`name: x, rows_input: `, `name: y, rows_input: `, `from: [y, x], rows_output: `))
	b.Write(t, "endless.yaml", list(`generate: {rows: null}`, `sequence: {field: n}`, `rows_output: `))
	b.Write(t, "quiet.yaml", list(`generate: `))
	sources := []string{`name: a, generate: {fields: {n: 7}}`, `pipeline: {path: endless.yaml}`, `name: b, limit: {rows: 2}`}
	b.Expect(t, chain(append(sources, `from: [a, b], pipeline: {path: swap.yaml}`)...), "n", "1", "2", "7")
	b.Refuse(t, chain(people, `pipeline: {path: swap.yaml}`), "has 2 rows_input steps")
	b.Refuse(t, chain(people, `from: given, pipeline: {path: endless.yaml}`), "takes no rows")
	b.Refuse(t, chain(`pipeline: {path: quiet.yaml}`), "passes no rows on")
	b.Refuse(t, chain(`pipeline: {path: gone.yaml}`), "line 2", "gone.yaml")
}

func TestPipelinesCannotGrowWithoutEnd(t *testing.T) {
	b := newBench(t)
	b.Write(t, "a.yaml", list(`pipeline: {path: sub/b.yaml}`))
	b.Write(t, "sub/b.yaml", list(`pipeline: {path: ../a.yaml}`))
	b.Refuse(t, list(`pipeline: {path: a.yaml}`), "cannot call itself", "b.yaml calls")
	for level := range 40 {
		call := fmt.Sprintf(`pipeline: {path: %d.yaml}`, level+1)
		b.Write(t, fmt.Sprintf("%d.yaml", level), list(call, call))
	}
	b.Write(t, "40.yaml", list(`generate: `))
	b.Refuse(t, list(`pipeline: {path: 0.yaml}`), "more than 10000 steps")
}

func TestRowsGoFromRunToRun(t *testing.T) {
	b := newBench(t)
	taker := chain(`rows_input: {fields: day, types: {day: date}}`)
	b.Refuse(t, taker, "no caller hands")
	b.Settings.DryRun = true
	b.Expect(t, taker, "day")

	b.Settings.Rows = b.MustRun(t, list(`given: {fields: day, batch: 1, rows: [[01/02/2024], [13/02/2024]]}`, `rows_output: `)).Rows
	for range 2 {
		b.Expect(t, taker, "day", "2024-02-01", "2024-02-13")
	}
	b.Refuse(t, list(people, `rows_output: `, `from: given, rows_output: `), "only one set of rows")
	if report, err := b.Run(context.Background(), list(people, `rows_output: `, `from: given, abort: {when: id = 5}`)); err == nil || report.Rows != nil {
		t.Errorf("a failed run (error %v) handed over %v", err, report.Rows)
	}
}
