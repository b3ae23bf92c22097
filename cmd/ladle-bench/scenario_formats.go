package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

func init() {
	for _, f := range []fileFormat{{"xml", "xml", false}, {"json", "jsonl", true}, {"parquet", "parquet", true}} {
		register(scenario{name: f.name, run: f.measure})
	}
}

// fileFormat is a format with an input and an output step of its name.
type fileFormat struct {
	name, extension string
	inDuckDB        bool
}

// measure times a CSV file's way into the format and back, which must give the same file. Both sides find the types themselves.
func (f fileFormat) measure(b *bench) ([]finding, error) {
	f.inDuckDB = f.inDuckDB && b.hasDuckDB("the rival of "+f.name)
	source, err := b.extract(reference, b.members, firstNight)
	if err != nil {
		return nil, err
	}
	there, back := "there."+f.extension, "back.csv"
	defer os.Remove(filepath.Join(b.folder, there))
	defer os.Remove(filepath.Join(b.folder, back))
	writing, err := f.copy(b, fmt.Sprintf("%d rows to .%s", b.members, f.extension), "text", source.file, f.name, there)
	if err != nil {
		return nil, err
	}
	reading, err := f.copy(b, fmt.Sprintf("%d rows from .%s", b.members, f.extension), f.name, there, "text", back)
	if err != nil {
		return nil, err
	}
	return append(writing, reading...), b.checkSameLines(source.file, back)
}

// copy has DuckDB go first in each round, so that the file that stays is Ladle's.
func (f fileFormat) copy(b *bench, title, reader, from, writer, to string) ([]finding, error) {
	const memoryMB = 200
	err := b.write("copy.yaml", fmt.Sprintf("steps:\n  - %s_input: {path: %s}\n  - %s_output: {path: %s}\n", reader, from, writer, to))
	ladle := &side{name: "Ladle", command: func() *exec.Cmd { return b.command(b.ladle, "run", "copy.yaml") }}
	duck := &side{name: "DuckDB", command: func() *exec.Cmd {
		return b.command("duckdb", "-bail", "-c", fmt.Sprintf("copy (from '%s') to '%s'", from, to))
	}}
	sides := []*side{ladle}
	if f.inDuckDB {
		sides = []*side{duck, ladle}
	}
	for range b.runs {
		for _, s := range sides {
			_ = os.Remove(filepath.Join(b.folder, to))
			if err = errors.Join(err, s.time()); err != nil {
				return nil, err
			}
		}
	}
	o := outcome{ladle: median(ladle.times), expert: median(duck.times), peakBytes: ladle.peakBytes}
	findings, err := outcome{ladle: o.ladle, peakBytes: o.peakBytes}.judgeMemory("Memory: "+title, memoryMB)
	if f.inDuckDB {
		findings = append(findings, o.judge(title+", against DuckDB", ratio(o.ladle, o.expert), atMost(2, "x the time")))
	}
	return findings, err
}
