package main

import (
	"fmt"
	"os/exec"
)

func init() { register(scenario{name: "script", run: runScripts}) }

const aroundStep = "steps:\n  - text_input: {path: %s}\n  - %s\n  - text_output: {path: scripted.csv}\n"

// twoLineScripts each have a compute step that must write the same file.
var twoLineScripts = []struct{ does, script, compute string }{
	{
		"joins and tests text",
		`{fields: {label: text, active: boolean}, code: "label = 'Customer ' + name\nactive = status == 'active'"}`,
		`{fields: {label: "'Customer ' || name", active: "status = 'active'"}}`,
	},
	{
		"calls a method and calculates",
		`{fields: {label: text, gross: "decimal(12,2)"}, code: "label = name.toUpperCase() + ' (' + country + ')'\ngross = credit_limit * 1.19"}`,
		`{fields: {label: "upper(name) || ' (' || country || ')'", gross: "round(credit_limit * 1.19, 2)"}}`,
	},
}

func runScripts(b *bench) (findings []finding, err error) {
	source, err := b.extract(reference, b.members, firstNight)
	if err != nil {
		return nil, err
	}
	run := func(name, step string, runs int) (*side, digest, error) {
		s := &side{name: name, command: func() *exec.Cmd { return b.command(b.ladle, "run", "script.yaml") }}
		var written digest
		err := b.write("script.yaml", fmt.Sprintf(aroundStep, source.file, step))
		for i := 0; i < runs && err == nil; i++ {
			written, err = b.writeOutput(duel{output: "scripted.csv", ordered: true}, s)
		}
		return s, written, err
	}
	copied, _, err := run("copy", "dummy:", b.runs)
	if err != nil {
		return nil, err
	}
	for _, c := range twoLineScripts {
		scripted, got, err := run("script", "script: "+c.script, b.runs)
		if err != nil {
			return nil, err
		}
		if _, want, err := run("compute", "compute: "+c.compute, 1); err != nil {
			return nil, err
		} else if got != want {
			return nil, fmt.Errorf("the results differ: the script that %s wrote %+v, compute %+v", c.does, got, want)
		}
		o := outcome{ladle: median(scripted.times), expert: median(copied.times), peakBytes: scripted.peakBytes}
		findings = append(findings, o.judge("A script that "+c.does+", against a copy", ratio(o.ladle, o.expert), atMost(3, "x the time")))
	}
	return findings, nil
}
