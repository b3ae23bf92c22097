package connectors

import (
	"testing"

	"github.com/ladle-etl/ladle/loader"
)

func TestPositionsRiseLeadBackAndStaySmallWhenFilesAlternate(t *testing.T) {
	batch := &loader.Batch{}
	for i := range int64(50_000) {
		batch.AddPlace(loader.Place{File: []string{"a.csv", "b.csv", ""}[i%3], Line: i * 7919 % 40_000})
	}
	var positions Positions
	last := int64(-1)
	for range 2 {
		for row, number := range positions.Of(batch) {
			if number <= last || positions.Place(number) != batch.Place(row) {
				t.Fatalf("%v has the number %d after %d, which leads to %v", batch.Place(row), number, last, positions.Place(number))
			}
			last = number
		}
	}
	if len(positions.pages) != 9 {
		t.Errorf("%d pages are kept for three files of three", len(positions.pages))
	}
}
