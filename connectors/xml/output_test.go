package xml

import (
	"encoding/xml"
	"os"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/connectors/text"
	"github.com/ladle-etl/ladle/loader/steptest"
)

func writing(given, options string) string {
	return "steps:\n- given: {" + given + "}\n- xml_output: {path: a.xml, " + options + "}\n"
}

func TestMoviesAreWrittenAsKettleWritesThem(t *testing.T) {
	b := steptest.New(t, text.InputSpec(), OutputSpec())
	recorded := map[string]string{}
	for _, name := range []string{"movies.txt", "movies.xml"} {
		content, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		recorded[name] = string(content)
	}
	b.Write(t, "movies.txt", recorded["movies.txt"])
	b.MustRun(t, "steps:\n- text_input: {path: movies.txt}\n- xml_output: {path: a.xml, root: Movies, row: Movie, attributes: [Year, Duration]}")
	if got, want := b.Read(t, "a.xml"), strings.ReplaceAll(recorded["movies.xml"], "> <", "><"); strings.TrimSpace(got) != strings.TrimSpace(want) {
		t.Fatalf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestTextComesBackAsItWas(t *testing.T) {
	const value = " <a b=\"c\">&amp; ]]> 'é😀'\r\n\t"
	b := benchWith(t, "")
	b.MustRun(t, writing(`fields: [v], rows: [[" <a b=\"c\">&amp; ]]> 'é😀'\r\n\t"]]`, "fields: {a: v, e: v}, attributes: a"))
	var read struct {
		Row struct {
			A string `xml:"a,attr"`
			E string `xml:"e"`
		} `xml:"row"`
	}
	if err := xml.Unmarshal([]byte(b.Read(t, "a.xml")), &read); err != nil || read.Row.A != value || read.Row.E != value {
		t.Fatalf("%q, %v", read, err)
	}
	for _, encoding := range []string{"iso-8859-1", "utf-16", "shift_jis"} {
		b.MustRun(t, writing(`fields: [v], rows: [[" é😀€"]]`, "encoding: "+encoding))
		b.Expect(t, reading("trim: false"), "v", " é😀€")
	}
}

func TestNamesAndTypesAreWrittenAsXMLHasThem(t *testing.T) {
	b := benchWith(t, "")
	b.MustRun(t, writing(`fields: {"Price ($)": decimal, 2nd: boolean, at: timestamptz, day: timestamp, "n": text},
      rows: [["1.50", 1, "2024-01-31 08:30:00.25+00", "2024-01-31 00:00:00", null]]`, "omit_nulls: true, namespace: 'urn:a&b', masks: {day: dd/MM/yyyy HH}"))
	want := `<rows xmlns="urn:a&amp;b">
<row><Price____>1.50</Price____><_2nd>true</_2nd><at>2024-01-31T08:30:00.25Z</at><day>31/01/2024 00</day></row>
</rows>
`
	if got := b.Read(t, "a.xml"); !strings.HasSuffix(got, want) {
		t.Fatal(got)
	}
}

func TestWhatXMLCannotHoldIsRefused(t *testing.T) {
	b := benchWith(t, "old")
	b.Refuse(t, writing(`fields: [v], rows: [[a], ["b\x01"]]`, ""), "given line 2", "column v", "U+0001")
	b.Refuse(t, writing(`fields: ["a b", "a/b"]`, ""), "both be called a_b")
	b.Refuse(t, writing(`fields: [v]`, "root: my rows"), "does not allow the name")
	b.Refuse(t, writing(`fields: [year]`, "attributes: [yer]"), "Did you mean year?")
	if got := b.Read(t, "a.xml"); got != "old" {
		t.Fatalf("the file became %s", got)
	}
}
