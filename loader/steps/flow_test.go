package steps_test

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steptest"
)

const ids = `select: {keep: id}`

func TestFilter(t *testing.T) {
	report := newBench(t).MustRun(t, chain(people, `filter: {where: city <> 'Oslo'}`, ids, `name: met, collect: `, `from: filter.false, `+ids))
	expectRows(t, report, "met", "3", "5")
	expectRows(t, report, "collect", "1", "2", "4")
	if places := steptest.Collected(report, "met").Places; places[1] != (loader.Place{File: "given", Line: 5}) {
		t.Errorf("the rows came from %v", places)
	}
	// So few of a batch are copied.
	newBench(t).Expect(t, chain(`generate: {rows: 9000}`, `sequence: {field: n}`, `filter: {where: n % 4000 = 0}`), "n", "4000", "8000")
}

func TestSwitch(t *testing.T) {
	b := newBench(t)
	report := b.MustRun(t, chain(people, `switch: {cases: {north: city = 'Oslo', safe: 4 / (id - 4) < 0, unread: id = 9}}`, ids, `name: rest, collect: `,
		`from: switch.safe, `+ids))
	expectRows(t, report, "collect", "2", "3")
	expectRows(t, report, "rest", "5")
	if notes := stepReport(t, report, "switch").Notes; !slices.Equal(notes, []string{"rows left at the port north, which no step reads: 2"}) {
		t.Errorf("notes: %q", notes)
	}
	b.Refuse(t, chain(people, `switch: {cases: {a: id = 3, b: 1 / (id - 4) > 0}}`), "given line 4")
	b.Refuse(t, chain(people, `switch: {cases: {default: id = 1}}`), "a port cannot be named")
	b.Refuse(t, chain(people, `switch: {cases: {north: id = 1}}`, `from: switch.nort, dummy: `), "Did you mean north?")
}

func TestDistribute(t *testing.T) {
	b, deal := newBench(t), `distribute: {ports: [a, b, c]}`
	b.Expect(t, chain(people, ids, deal, `from: [distribute.c, distribute.b, distribute], dummy: `), "id", "3", "2", "5", "1", "4")
	b.Refuse(t, chain(people, deal), "no step reads the port b")
}

func TestAppend(t *testing.T) {
	b := newBench(t)
	first := `name: a, given: {fields: {id: integer, name: untyped}, rows: [[1, "12"]]}`
	second := `name: b, given: {fields: {Name: text, ID: "decimal(5,2)"}, rows: [["007", 2.50]]}`
	for _, both := range []string{`from: [a, b], append: `, `from: [a, b], dummy: `} {
		b.Expect(t, chain(first, second, both), "id | name", "1 | 12", "2.50 | 007")
		expectTypes(t, chain(first, second, both), "decimal, text")
		b.Refuse(t, chain(first, `name: b, given: {fields: {id: date, name: text}}`, both), "field id is integer in step a, but date in step b")
		expectTypes(t, chain(first, `name: b, given: {fields: {id: integer, name: untyped}, rows: [[2, 1.5]]}`, both), "integer, decimal")
	}
	other := `name: b, given: {fields: {city: text, id: integer}, rows: [[Oslo, 2]]}`
	b.Expect(t, chain(first, other, `from: [a, b], append: {fill: true}`), "id | name | city", "1 | 12 | NULL", "2 | NULL | Oslo")
	b.Refuse(t, chain(first, other, `from: [a, b], append: `), "step a lacks city")
}

func TestFieldsReadByOtherMasksMeetOnlyOnceTyped(t *testing.T) {
	b := newBench(t)
	sources := func(types string) string {
		return chain(`name: a, inline_input: {fields: d, rows: [[01/02/2024]], masks: {d: dd/MM/yyyy}`+types+`}`,
			`name: b, inline_input: {fields: d, rows: [[01/02/2024]], masks: {d: MM/dd/yyyy}`+types+`}`, `from: [a, b], append: `)
	}
	b.Refuse(t, sources(""), "another mask")
	b.Expect(t, sources(", types: {d: date}"), "d", "2024-02-01", "2024-01-02")
}

func TestLimitStopsItsSources(t *testing.T) {
	b, endless := newBench(t), []string{`generate: {rows: null}`, `sequence: {field: n}`}
	b.Expect(t, chain(people, ids, `limit: {skip: 1, rows: 3}`), "id", "2", "3", "4")
	b.Expect(t, chain(append(endless, `limit: {rows: 0}`)...), "n")
	// The filter sends nothing more, and must still learn that nobody waits.
	b.Expect(t, chain(append(endless, `filter: {where: n < 3}`, `limit: {rows: 2}`)...), "n", "1", "2")
	b.Expect(t, chain(append(endless, `limit: {rows: 1}`, `from: sequence, limit: {rows: 1, skip: 50000}`)...), "n", "50001")
	b.Refuse(t, chain(endless...), "would never end")
	b.Refuse(t, chain(append(endless, `abort: {when: n < 0}`, `limit: {rows: 1}`)...), "would never end")

	report := b.MustRun(t, chain(`generate: {rows: 100000}`, `limit: {rows: 1}`, `from: generate, dummy: `))
	if read := stepReport(t, report, "dummy").Read; read != 100000 {
		t.Errorf("the other reader got %d rows", read)
	}
}

func TestAFaultCountsOnlyBeforeTheLimit(t *testing.T) {
	b, faulty := newBench(t), `compute: {fields: {id: 6 / (3 - id)}, types: {id: integer}}`
	for range 50 {
		b.Expect(t, chain(people, ids, faulty, `dummy: `, `limit: {rows: 2}`), "id", "3", "6")
		b.Refuse(t, chain(people, ids, faulty, `dummy: `, `limit: {rows: 3}`), "step compute, given line 3")
	}
}

func TestAbort(t *testing.T) {
	b := newBench(t)
	b.Refuse(t, chain(people, `abort: `), "given line 1: a row reached the step", `id = "1", name = "Ann"`)
	b.Refuse(t, chain(people, `abort: {when: id > 1, allow: 2, message: too many, fields: name}`), "given line 4: too many", `The row: name = "Di".`)
	b.Expect(t, chain(people, `abort: {when: id > 3, allow: 2}`, ids), "id", "1", "2", "3", "4", "5")
}

func TestLog(t *testing.T) {
	b, logged := newBench(t), &bytes.Buffer{}
	b.Settings.Log = slog.New(slog.NewTextHandler(logged, nil))
	report := b.MustRun(t, chain(people, `log: {message: seen, fields: city, rows: 3, level: warn}`, `log: {level: debug}`, ids))
	expectRows(t, report, "collect", "1", "2", "3", "4", "5")
	lines := strings.Split(strings.TrimSpace(logged.String()), "\n")
	if len(lines) != 3 || !strings.Contains(lines[1], `level=WARN msg="seen: city = NULL"`) || stepReport(t, report, "log").Notes[0] != "logged the first 3 of 5 rows" {
		t.Errorf("logged:\n%s", logged)
	}
}

func TestSetVariables(t *testing.T) {
	b, set := newBench(t), `set_variables: {variables: {who: name, where: city, next: "coalesce(id + 1, 0)", late: id > 1}}`
	for where, want := range map[string]string{"id = 2": "Bo,,3,true", "id = 9": ",,0,"} {
		got := b.MustRun(t, list(people, `filter: {where: `+where+`}`, set)).Variables
		if strings.Join([]string{got["who"], got["where"], got["next"], got["late"]}, ",") != want || len(got) != 4 {
			t.Errorf("%s: %v", where, got)
		}
	}
	report, err := b.Run(context.Background(), list(people, `filter: {where: "id in (1, 4)"}`, set))
	if err == nil || !strings.Contains(err.Error(), "given line 4: a second row") || report.Variables != nil {
		t.Errorf("error %v, variables %v", err, report.Variables)
	}
}

func TestBadRowsAreRejectedOneByOne(t *testing.T) {
	b, numbers := newBench(t), `given: {fields: [n], batch: 9, rows: [[1], [x], [2], [0], [y], [4]]}`
	for step, bad := range map[string][]string{
		`filter: {where: 4 / n > 0`:                        {"x", "0", "y"},
		`switch: {cases: {a: "n in ('1', 'x')", b: n > 3}`: {"y"},
		`compute: {fields: {a: n + 1, b: 1 / n}`:           {"x", "0", "y"},
		`select: {types: {n: integer}`:                     {"x", "y"},
		`abort: {when: n > 1, allow: 2`:                    {"x", "y"},
	} {
		report := b.MustRun(t, chain(numbers, `name: step, `+step+`, on_error: reject}`, `from: step.error, select: {keep: n}`))
		expectRows(t, report, "collect", bad...)
	}
	b.Expect(t, chain(`inline_input: {fields: n, rows: [[1], [x], [2]], types: {n: integer}, on_error: skip}`), "n", "1", "2")
	b.Refuse(t, list(`pipeline: {path: a.yaml, on_error: skip}`), "Give on_error to its steps")
}
