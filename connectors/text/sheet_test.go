package text

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ladle-etl/ladle/loader"
)

func TestRowsOfASheetAreHeldBackButNotHoarded(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		const longestRun = 5
		runs, holdBack := rapid.SliceOfN(rapid.IntRange(1, longestRun), 0, 60).Draw(t, "runs"), rapid.IntRange(0, 12).Draw(t, "holdBack")
		var want, got []byte
		s := newSheetSplitter(&Sheet{Width: 1, Start: func() func() (Cells, error) {
			return func() (c Cells, _ error) {
				for len(runs) > 0 && len(c.Lines) < runs[0] {
					want = append(want, byte(len(want)%100))
					c.Spans = append(c.Spans, loader.Span{Start: uint32(len(c.Data)), End: uint32(len(c.Data) + 1)})
					c.Data, c.Lines = append(c.Data, want[len(want)-1]), append(c.Lines, int64(len(want)))
				}
				runs = runs[min(1, len(runs)):]
				return c, nil
			}
		}}, holdBack)
		for !s.ended {
			c, _, err := s.next(ctx)
			if err != nil || len(c.rows) > 2*holdBack+longestRun || c.last && len(c.rows) < min(holdBack, len(want)) {
				t.Fatalf("a chunk has %d rows, %v", len(c.rows), err)
			}
			for _, cell := range c.cells {
				got = append(got, c.value(cell)...)
			}
		}
		if !slices.Equal(got, want) || len(runs) > 0 {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
