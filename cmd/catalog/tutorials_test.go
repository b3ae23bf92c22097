package catalog_test

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/cmd/catalog"
	"github.com/ladle-etl/ladle/loader/steptest"
)

// runTutorial runs a copy of an example, and gives it with what Kettle wrote for the same work.
func runTutorial(t *testing.T, pipeline string, params map[string]string, recording string) (*steptest.Bench, string) {
	t.Helper()
	b := steptest.New(t, catalog.Registry().Steps...)
	recorded, err := os.ReadFile("testdata/tutorials/" + recording)
	if err = errors.Join(err, os.CopyFS(b.Dir, os.DirFS("../../configs/examples/tutorials"))); err != nil {
		t.Fatal(err)
	}
	b.Params = params
	b.MustRun(t, b.Read(t, pipeline))
	b.Params = nil
	return b, string(recorded)
}

func TestTextTutorials(t *testing.T) {
	for _, c := range []struct {
		pipeline, output, recording string
		params                      map[string]string
	}{
		{"provinces.yaml", "out/propinsi.txt", "propinsi.txt", nil},
		{"provinces.yaml", "out/propinsi.txt", "propinsi_padded.txt", map[string]string{"number_mask": "00000000000000.00"}},
		{"football.yaml", "out/matches.txt", "matches.txt", nil},
	} {
		if b, want := runTutorial(t, c.pipeline, c.params, c.recording); b.Read(t, c.output) != want {
			t.Errorf("%s wrote:\n%s\nwant:\n%s", c.pipeline, b.Read(t, c.output), want)
		}
	}
}

func TestWorkbookTutorial(t *testing.T) {
	cellType := regexp.MustCompile(`^Label:|^Number:.*value=|\.0 format=.*`)
	for _, c := range []struct {
		params    map[string]string
		recording string
	}{
		{nil, "customers_all.txt"},
		{map[string]string{"country": ""}, "customers_all.txt"},
		{map[string]string{"country": "Italy"}, "customers_italy.txt"},
		{map[string]string{"country": "Peru"}, "customers_none.txt"},
	} {
		b, recorded := runTutorial(t, "customers.yaml", c.params, c.recording)
		want := []string{"CUSTOMER_KEY | NAME | CITY | COUNTRY | filter_country"} // which Kettle leaves out if no row comes
		for i, line := range strings.Split(strings.TrimSuffix(recorded, "\n"), "\n")[1:] {
			cells := strings.Split(line, "\t")
			for j, cell := range cells {
				cells[j] = cmp.Or(cellType.ReplaceAllString(cell, ""), "NULL")
			}
			want = append(want[:i], strings.Join(cells, " | "))
		}
		b.Expect(t, "steps:\n  - excel_input: {path: out/selected_country_customers.xls, trim: false}\n  - collect:", want...)
	}
}

func TestXMLTutorial(t *testing.T) {
	b, recorded := runTutorial(t, "movies.yaml", nil, "movies.xml")
	if got, want := parseXML(t, b.Read(t, "out/movies.xml")), parseXML(t, recorded); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// parseXML lists the elements and texts of a document.
func parseXML(t *testing.T, document string) string {
	var parsed strings.Builder
	for decoder := xml.NewDecoder(strings.NewReader(document)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return parsed.String()
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement, xml.EndElement:
			fmt.Fprintln(&parsed, token)
		case xml.CharData:
			if strings.TrimSpace(string(token)) != "" {
				fmt.Fprintf(&parsed, "%q\n", token)
			}
		}
	}
}
