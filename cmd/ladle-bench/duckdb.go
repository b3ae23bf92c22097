package main

import (
	"bufio"
	"fmt"
	"hash/maphash"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A duel has Ladle and the DuckDB shell make the same file.
type duel struct {
	name     string
	pipeline string // Ladle's, as YAML
	script   string // DuckDB's; empty if Ladle runs alone
	output   string // the file of lines that both write
	ordered  bool   // the lines must also come in the same order
}

// hasDuckDB reports whether the shell is on the PATH. If not, it says that the scenario is skipped.
func (b *bench) hasDuckDB(scenario string) bool {
	version, err := execute(b.command("duckdb", "--version"))
	if err != nil {
		log.Printf("  %s is skipped: it needs the DuckDB shell, duckdb, on the PATH", scenario)
		return false
	}
	if version, _, _ = strings.Cut(version, " "); !slices.Contains(b.versions, "DuckDB "+version) {
		b.versions = append(b.versions, "DuckDB "+version)
	}
	return true
}

// fight times both sides in turn, and fails unless they write the same lines. DuckDB takes the expert's place.
func (b *bench) fight(d duel) (outcome, error) {
	return once(b.outcomes, d.name, func() (outcome, error) {
		if err := b.write(d.name+".yaml", d.pipeline); err != nil {
			return outcome{}, err
		}
		ladle := &side{name: "Ladle", command: func() *exec.Cmd { return b.command(b.ladle, "run", d.name+".yaml") }}
		duck := &side{name: "DuckDB", command: func() *exec.Cmd { return b.command("duckdb", "-bail", "-c", d.script) }}
		for range b.runs {
			ours, err := b.writeOutput(d, ladle)
			if err != nil {
				return outcome{}, err
			} else if d.script == "" {
				continue
			}
			if theirs, err := b.writeOutput(d, duck); err != nil {
				return outcome{}, err
			} else if ours != theirs {
				return outcome{}, fmt.Errorf("the results differ: Ladle wrote %+v, DuckDB %+v", ours, theirs)
			}
		}
		return outcome{ladle: median(ladle.times), expert: median(duck.times), peakBytes: ladle.peakBytes}, nil
	})
}

// writeOutput runs one side. It removes the file after, so that no run pays for replacing it.
func (b *bench) writeOutput(d duel, s *side) (digest, error) {
	if err := s.time(); err != nil {
		return digest{}, err
	}
	path := filepath.Join(b.folder, d.output)
	defer os.Remove(path)
	return digestLines(path, d.ordered)
}

// digestLines sums up a file, and fails if it has no more than a header.
func digestLines(path string, ordered bool) (digest, error) {
	file, err := os.Open(path)
	if err != nil {
		return digest{}, err
	}
	defer file.Close()
	var d digest
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		if d.rows++; ordered {
			d.checksum *= 0x9E3779B97F4A7C15
		}
		d.checksum += maphash.Bytes(digestSeed, lines.Bytes())
	}
	if lines.Err() == nil && d.rows < 2 {
		return d, fmt.Errorf("%s has no rows", path)
	}
	return d, lines.Err()
}
