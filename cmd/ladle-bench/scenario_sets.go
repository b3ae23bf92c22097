package main

import (
	"fmt"
	"strings"
)

// A setJob is a step between CSV files, and the query that does the same. The query
// reads the tables a and b, whose fields are all text, which is DuckDB's fastest way.
type setJob struct {
	name, title string
	inputs      func(rows int) []sizedShape
	step, query string
	ordered     bool
}

type sizedShape struct {
	shape
	rows int
}

func only(s shape) func(int) []sizedShape {
	return func(rows int) []sizedShape { return []sizedShape{{s, rows}} }
}

const amount = "credit_limit::decimal(12, 2)"

var setJobs = []setJob{
	{
		name: "sort", title: "Sort by amount", inputs: only(shuffled), ordered: true,
		step:  "sort: {by: [credit_limit desc, customer_id]}",
		query: "select * from a order by " + amount + " desc, customer_id::bigint",
	},
	{
		name: "sort-text", title: "Sort by name", inputs: only(shuffled), ordered: true,
		step:  "sort: {by: [name, email]}",
		query: "select * from a order by name, email",
	},
	{
		name: "group", title: "Group into 8,000", inputs: only(shuffled),
		step:  "group: {key: [country, city], fields: {members: count(*), credit: sum(credit_limit), latest: max(signup_date)}}",
		query: "select country, city, count(*) as members, sum(" + amount + ") as credit, max(signup_date) as latest from a group by all",
	},
	{
		name: "group-many", title: "Group into as many", inputs: only(shuffled),
		step:  "group: {key: email, fields: {members: count(*), credit: sum(credit_limit)}}",
		query: "select email, count(*) as members, sum(" + amount + ") as credit from a group by all",
	},
	{
		name: "join", title: "Join to a tenth as many",
		inputs: func(rows int) []sizedShape {
			return []sizedShape{{orders(rows/10 + 1), rows}, {reference, rows/10 + 1}}
		},
		step:  "join: {key: customer_id}",
		query: "select * from a join b using (customer_id)",
	},
	{
		name: "join-large", title: "Join to as many",
		inputs: func(rows int) []sizedShape { return []sizedShape{{orders(rows), rows}, {shuffled, rows}} },
		step:   "join: {key: customer_id}",
		query:  "select * from a join b using (customer_id)",
	},
}

func init() {
	for _, job := range setJobs {
		register(
			scenario{name: job.name, run: func(b *bench) ([]finding, error) { return job.run(b, job.name, b.members) }},
			scenario{name: job.name + "-scale", large: true, run: func(b *bench) ([]finding, error) { return job.run(b, job.name+"-scale", 10*b.members) }},
		)
	}
}

// orders are placed by random ones of so many customers.
func orders(customers int) shape {
	return shape{
		name: fmt.Sprintf("orders_of_%d", customers),
		key:  []column{{"order_id", "bigint", numberKey[0].add}},
		attributes: []column{
			{"customer_id", "bigint", func(line []byte, m *member) []byte { return addInt(line, 1+m.random.IntN(customers)) }},
			{"ordered", "date", addDay},
			{"amount", "numeric(12, 2)", addAmount},
		},
	}
}

func (job setJob) run(b *bench, name string, rows int) ([]finding, error) {
	if !b.hasDuckDB(name) {
		return nil, nil
	}
	pipeline, script, tables := "steps:\n", "", []string{}
	for i, input := range job.inputs(rows) {
		source, err := b.extract(input.shape, input.rows, firstNight)
		if err != nil {
			return nil, err
		}
		tables = append(tables, string(rune('a'+i)))
		pipeline += fmt.Sprintf("  - {name: %s, text_input: {path: %s}}\n", tables[i], source.file)
		script += fmt.Sprintf("create view %s as from read_csv('%s', all_varchar = true);\n", tables[i], source.file)
	}
	o, err := b.fight(duel{
		name: name, output: "result.csv", ordered: job.ordered,
		pipeline: pipeline + fmt.Sprintf("  - from: [%s]\n    %s\n  - text_output: {path: result.csv}\n", strings.Join(tables, ", "), job.step),
		script:   script + "copy (" + job.query + ") to 'result.csv' (header)",
	})
	if err != nil {
		return nil, err
	}
	title := fmt.Sprintf("%s: %d rows", job.title, rows)
	speed := o.judge(title+", against DuckDB", ratio(o.ladle, o.expert), atMost(2, "x the time"))
	memory, err := outcome{peakBytes: o.peakBytes}.judgeMemory("Memory: "+title, 500)
	return append([]finding{speed}, memory...), err
}
