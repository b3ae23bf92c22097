package json

import (
	"strings"
	"testing"
)

func TestValuesAreWrittenByTheirTypes(t *testing.T) {
	b := benchWith(t, "")
	b.MustRun(t, `steps:
- given:
    fields: {"a\"": text, d: decimal, f: float, b: boolean, at: timestamptz, raw: bytes, zip: untyped, sum: untyped, day: untyped, id: untyped}
    rows:
    - ["é\n\x01\\", "12345678901234567890.10", NaN, 1, "2024-01-31 08:30:00+00", abc, "00731", "1,234.50", 31.01.2024, 7]
    - [null, null, 1e+15, 0, null, null, 12, 3, null, 8]
- json_output: {path: a.json, types: {id: text}}`)
	want := `[
{"a\"":"é\n\u0001\\","d":12345678901234567890.10,"f":"NaN","b":true,"at":"2024-01-31T08:30:00Z","raw":"YWJj","zip":"00731","sum":1234.50,"day":"2024-01-31","id":"7"},
{"a\"":null,"d":null,"f":1e+15,"b":false,"at":null,"raw":null,"zip":"12","sum":3,"day":null,"id":"8"}
]
`
	if got := b.Read(t, "a.json"); got != want {
		t.Fatal(got)
	}
}

func TestLayouts(t *testing.T) {
	const rows = "steps:\n- given: {fields: {id: integer}, rows: [[1], [null]]}\n- json_output: "
	b := benchWith(t, "")
	b.Write(t, "old.jsonl", `{"id":0}`)
	for options, want := range map[string]string{
		"path: a.ndjson, omit_nulls: true": "{\"id\":1}\n{}\n",
		"path: a.json, root: data":         "{\"data\":[\n{\"id\":1},\n{\"id\":null}\n]}\n",
		"path: old.jsonl, append: true":    "{\"id\":0}\n{\"id\":1}\n{\"id\":null}\n",
	} {
		b.MustRun(t, rows+"{"+options+"}")
		if name, _, _ := strings.Cut(options[len("path: "):], ","); b.Read(t, name) != want {
			t.Fatalf("%s: %s", options, b.Read(t, name))
		}
	}
	b.Refuse(t, rows+"{path: a.json, append: true}", "only JSON Lines")
	b.MustRun(t, "steps:\n- given: {fields: [id]}\n- json_output: {path: a.json}")
	if got := b.Read(t, "a.json"); got != "[\n]\n" {
		t.Fatal(got)
	}
}

func TestJSONKeepsItsTypesOnTheWayThrough(t *testing.T) {
	const line = `{"zip":"90210","n":1.250,"id":12,"ok":true,"word":"true"}` + "\n"
	b := benchWith(t, line+line)
	b.MustRun(t, "steps:\n- json_input: {path: a.json}\n- json_output: {path: b.jsonl}")
	if got := b.Read(t, "b.jsonl"); got != line+line {
		t.Fatal(got)
	}
}
