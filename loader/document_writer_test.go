package loader_test

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ladle-etl/ladle/loader"
)

func TestAWrittenDocumentReadsBackTheSame(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", " ", "\n", "\t", "\r\n", "null", "~", "007", "true", ": ", "#", "'", `"`, "<<", "- ", "é", "${x}", ",", "]"})
	text := rapid.Custom(func(t *rapid.T) string {
		var text string
		for _, piece := range rapid.SliceOfN(pieces, 1, 6).Draw(t, "pieces") {
			text += piece
		}
		return text
	})
	rapid.Check(t, func(t *rapid.T) {
		word := func() string { return text.Draw(t, "text") }
		doc := &loader.Document{
			File: "a.yaml", Name: word(), Description: word(), Notes: []loader.Note{{Text: word(), At: &loader.Point{X: -3, Y: 4}}},
			Params: []loader.Param{{Name: "a", Default: word()}, {Name: "b"}, {Name: "c", Default: int64(3)}, {Name: "d", Default: true}},
			Steps: []loader.StepDocument{{Kind: "bare"}, {Name: word(), Kind: "full", From: []string{word()}, At: &loader.Point{}, Settings: []loader.Setting{
				{Name: "text", Value: word()}, {Name: "none"}, {Name: "list", Value: []string{word(), ""}},
				{Name: "pairs", Value: loader.Pairs{{Key: word(), Value: word()}}}, {Name: "grid", Value: [][]string{{word(), ""}}},
			}}},
		}
		written, err := doc.YAML()
		if err != nil {
			t.Fatal(err)
		}
		read, err := loader.ParseDocument(doc.File, written)
		if err != nil {
			t.Fatalf("%v\n%s", err, written)
		}
		for i := range read.Params {
			read.Params[i].Line = 0
		}
		for i := range read.Steps {
			read.Steps[i].Line = 0
			for j := range read.Steps[i].Settings {
				read.Steps[i].Settings[j].Line = 0
			}
		}
		if !reflect.DeepEqual(read, doc) {
			t.Fatalf("read %+v\nfrom %s", read, written)
		}
	})
}

func TestLinesThatEndInSpacesAreWrittenAsABlock(t *testing.T) {
	doc := &loader.Document{Steps: []loader.StepDocument{{Kind: "sql", Settings: []loader.Setting{{Name: "sql", Value: "select a, \n  \n\tb "}}}}}
	written, err := doc.YAML()
	if want := "sql: |-\n        select a, \n          \n        \tb \n"; err != nil || !strings.HasSuffix(string(written), want) {
		t.Fatalf("%v\n%q", err, written)
	}
}
