package loader_test

import (
	"testing"

	"github.com/ladle-etl/ladle/loader"
)

func TestRowsKeepTheirOwnFiles(t *testing.T) {
	places := []loader.Place{{File: "a", Line: 7}, {File: "a", Line: 2}, {File: "b", Line: 2}, {Line: 5}}
	batch := &loader.Batch{Columns: make([]loader.Vector, 1)}
	for _, place := range places {
		batch.AddPlace(place)
		batch.Columns[0].Append(make([]byte, 5<<20)) // more than a spool keeps in memory
	}
	spool := loader.NewSpool()
	defer spool.Close()
	if err := spool.Add(batch); err != nil {
		t.Fatal(err)
	}
	spooled, err := spool.Next(t.Context())
	if err != nil || spooled == batch {
		t.Fatalf("the batch did not come back from the disk: %v", err)
	}
	for row, want := range places {
		for _, got := range []loader.Place{spooled.Place(row), batch.Slice(row, row+1).Place(0), batch.Pick([]int{0, row}).Place(1)} {
			if got != want {
				t.Errorf("row %d is at %v, want %v", row, got, want)
			}
		}
	}
}
