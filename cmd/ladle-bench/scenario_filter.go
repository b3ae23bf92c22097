package main

import "fmt"

func init() {
	register(
		scenario{name: "filter", run: func(b *bench) ([]finding, error) { return filterFile(b, "filter", b.members) }},
		scenario{name: "filter-scale", large: true, run: func(b *bench) ([]finding, error) { return filterFile(b, "filter-scale", 10*b.members) }},
	)
}

const filterPipeline = `steps:
  - text_input: {path: %s}
  - filter: {where: "country = 'DE' or status = 'active'"}
  - compute: {fields: {label: "'Customer ' || name"}}
  - text_output: {path: filtered.csv}
`

// DuckDB reads every field as text, which is its fastest way.
const filterScript = `copy (
    select *, 'Customer ' || name as label from read_csv('%s', all_varchar = true) where country = 'DE' or status = 'active'
) to 'filtered.csv' (header)`

func filterFile(b *bench, name string, rows int) ([]finding, error) {
	if !b.hasDuckDB(name) {
		return nil, nil
	}
	source, err := b.extract(reference, rows, firstNight)
	if err != nil {
		return nil, err
	}
	o, err := b.fight(duel{
		name: name, pipeline: fmt.Sprintf(filterPipeline, source.file), script: fmt.Sprintf(filterScript, source.file),
		output: "filtered.csv", ordered: true,
	})
	if err != nil {
		return nil, err
	}
	speed := o.judge(fmt.Sprintf("Filter and compute %d rows, against DuckDB", rows), ratio(o.expert, o.ladle), atLeast(1, "x the speed"))
	memory, err := outcome{peakBytes: o.peakBytes}.judgeMemory(fmt.Sprintf("Memory: filter and compute %d rows", rows), 100)
	return append([]finding{speed}, memory...), err
}
