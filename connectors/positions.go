package connectors

import (
	"sort"
	"strconv"

	"github.com/ladle-etl/ladle/loader"
)

// Positions gives each row one number that both rises in input order and leads
// back to the row's file and line. The low bits are the line; the high bits count
// the runs of rising lines.
type Positions struct {
	run, line int64
	files     []fileRun
}

type fileRun struct {
	firstRun int64
	name     string
}

const lineBits = 34

// Of numbers the rows of the next batch.
func (p *Positions) Of(batch *loader.Batch) []int64 {
	numbers := make([]int64, batch.Len())
	for row, line := range batch.Lines {
		if file := batch.Place(row).File; len(p.files) == 0 {
			p.files = []fileRun{{name: file}}
		} else if p.files[len(p.files)-1].name != file {
			p.run, p.line = p.run+1, 0
			p.files = append(p.files, fileRun{firstRun: p.run, name: file})
		}
		if line <= p.line {
			p.run++
		}
		p.line, numbers[row] = line, p.run<<lineBits|line
	}
	return numbers
}

// Place says where the row with a number came from.
func (p *Positions) Place(number int64) loader.Place {
	place := loader.Place{Line: number & (1<<lineBits - 1)}
	if after := sort.Search(len(p.files), func(i int) bool { return p.files[i].firstRun > number>>lineBits }); after > 0 {
		place.File = p.files[after-1].name
	}
	return place
}

// NumberVector makes a column of whole numbers.
func NumberVector(numbers []int64) loader.Vector {
	const digits = 8
	vector := loader.NewVector(len(numbers), digits*len(numbers))
	for _, n := range numbers {
		vector.Extend(strconv.AppendInt(vector.Data, n, 10))
	}
	return vector
}
