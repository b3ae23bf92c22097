package main

import (
	"errors"
	"fmt"
	"log"
	"os/exec"
	"path/filepath"

	"github.com/ladle-etl/ladle/connectors/excel/book"
)

func init() { register(scenario{name: "excel", run: throughWorkbook}) }

const toWorkbook = `steps:
  - text_input: {path: %s}
  - excel_output: {path: customers.xlsx}
`

// The type gives back the zeros at the end of an amount, so that the file is the same again.
const fromWorkbook = `steps:
  - excel_input: {path: customers.xlsx, types: {credit_limit: "decimal(12,2)"}}
  - text_output: {path: from_workbook.csv}
`

// The rival only reads the sheet into memory, and writes no file.
const readByFastexcel = `import fastexcel
sheet = fastexcel.read_excel("customers.xlsx").load_sheet(0)
assert sheet.height == %d
sheet.__arrow_c_array__()`

func throughWorkbook(b *bench) ([]finding, error) {
	rows := min(b.members, book.MaxRows-1)
	source, err := b.extract(reference, rows, firstNight)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(b.write("to_workbook.yaml", fmt.Sprintf(toWorkbook, source.file)), b.write("from_workbook.yaml", fromWorkbook)); err != nil {
		return nil, err
	}
	writer := &side{name: "writing", command: func() *exec.Cmd { return b.command(b.ladle, "run", "to_workbook.yaml") }}
	reader := &side{name: "reading", command: func() *exec.Cmd { return b.command(b.ladle, "run", "from_workbook.yaml") }}
	rival := &side{name: "fastexcel", command: func() *exec.Cmd { return b.command("python3", "-c", fmt.Sprintf(readByFastexcel, rows)) }}
	sides := []*side{writer, reader}
	if version, err := execute(b.command("python3", "-c", "import fastexcel; print(fastexcel.__version__)")); err == nil {
		sides, b.versions = append(sides, rival), append(b.versions, "fastexcel "+version)
	} else {
		log.Print("  excel has no rival: it needs a python3 with fastexcel on the PATH")
	}
	for range b.runs {
		for _, s := range sides {
			if err := s.time(); err != nil {
				return nil, err
			}
		}
	}
	if err := b.checkSameLines(source.file, "from_workbook.csv"); err != nil {
		return nil, err
	}

	const memoryMB = 300
	read := outcome{ladle: median(reader.times), expert: median(rival.times), peakBytes: reader.peakBytes}
	writing, writeErr := outcome{ladle: median(writer.times), peakBytes: writer.peakBytes}.judgeMemory(fmt.Sprintf("Memory: %d rows to .xlsx", rows), memoryMB)
	reading, readErr := outcome{ladle: read.ladle, peakBytes: read.peakBytes}.judgeMemory(fmt.Sprintf("Memory: %d rows from .xlsx", rows), memoryMB)
	findings := append(writing, reading...)
	if read.expert > 0 {
		findings = append(findings, read.judge(fmt.Sprintf("%d rows from .xlsx, against fastexcel", rows), ratio(read.expert, read.ladle), atLeast(2, "x the speed")))
	}
	return findings, errors.Join(writeErr, readErr)
}

func (b *bench) checkSameLines(first, second string) error {
	went, err := digestLines(filepath.Join(b.folder, first), true)
	if err != nil {
		return err
	}
	came, err := digestLines(filepath.Join(b.folder, second), true)
	if err == nil && came != went {
		err = fmt.Errorf("the results differ: %s has %+v, %s %+v", first, went, second, came)
	}
	return err
}
