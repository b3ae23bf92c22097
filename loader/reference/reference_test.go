package reference_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/ladle-etl/ladle/cmd/catalog"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/reference"
)

// build builds a pipeline in which every variable is set, and every called file passes its rows on.
func build(text string) error {
	doc, err := loader.ParseDocument("example.yaml", []byte(text))
	if err != nil {
		return err
	}
	setup := loader.Setup{Registry: catalog.Registry(), Variables: map[string]string{}}
	for _, name := range regexp.MustCompile(`(?::|\$\{)(\w+)`).FindAllStringSubmatch(text, -1) {
		setup.Variables[name[1]] = "1"
	}
	_, err = loader.Build(doc, setup)
	return err
}

func TestEveryExampleBuilds(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("clean_address.yaml", []byte("{params: {country: NO}, steps: [{rows_input: }, {rows_output: }]}"), 0o600); err != nil {
		t.Fatal(err)
	}
	validator := newValidator(t, nil)
	for _, spec := range catalog.Registry().Steps {
		doc, err := loader.ParseDocument(spec.Kind, []byte("steps:\n"+spec.Example))
		if err != nil || !slices.ContainsFunc(doc.Steps, func(step loader.StepDocument) bool { return step.Kind == spec.Kind }) {
			t.Errorf("the example of %s is no such step (error %v)", spec.Kind, err)
			continue
		}
		text := "steps:\n- generate:\n"
		for _, step := range doc.Steps {
			for _, source := range step.From {
				name, _, _ := strings.Cut(source, ".")
				if !strings.Contains(text+spec.Example, "name: "+name+"\n") && !slices.ContainsFunc(doc.Steps, func(s loader.StepDocument) bool { return s.Kind == name || s.Name == name }) {
					text += "- name: " + name + "\n  generate:\n"
				}
			}
		}
		if err := build(text + spec.Example); err != nil {
			t.Errorf("the example of %s: %v", spec.Kind, err)
		}
		if err := validate(validator, text+spec.Example); err != nil {
			t.Errorf("the schema refuses the example of %s: %v", spec.Kind, err)
		}
	}
}

func newValidator(t *testing.T, defaults map[string]loader.Defaults) *jsonschema.Schema {
	t.Helper()
	return compile(t, reference.Schema(catalog.Registry().Steps, defaults))
}

func compile(t *testing.T, text []byte) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("ladle.schema.json", schema); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("ladle.schema.json")
}

func validate(validator *jsonschema.Schema, text string) error {
	var value any
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		return err
	}
	encoded, err := json.Marshal(value)
	if err == nil {
		value, err = jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
	}
	if err != nil {
		return err
	}
	return validator.Validate(value)
}

func TestSchemaTakesTheExamplePipelines(t *testing.T) {
	validator, count := newValidator(t, nil), 0
	err := filepath.WalkDir("../../configs/examples", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" {
			return err
		}
		text, err := os.ReadFile(path)
		if bytes.Contains(append([]byte("\n"), text...), []byte("\nsteps:")) {
			count++
			if err := validate(validator, string(text)); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
		return err
	})
	if err != nil || count == 0 {
		t.Fatalf("%d pipelines, error %v", count, err)
	}
}

func TestSchemaAgreesWithBuild(t *testing.T) {
	validator := newValidator(t, nil)
	for step, valid := range map[string]bool{
		`limit: {rows: 5}`:                         true,
		`limit: {rows: "${n}", on_error: skip}`:    true,
		`{name: 7, from: [generate], dummy: }`:     true,
		`{append: {fill: yes}}`:                    true,
		`{select: {keep: a, rename: {a: 2024}}}`:   true,
		`{log: {rows: null, level: warn}}`:         true,
		`{inline_input: {fields: a, rows: [[1]]}}`: true,

		`limit: {rows: -1}`:                       false,
		`limit: {rows: many}`:                     false,
		`limit: {rows: 1.5}`:                      false,
		`limit: {rows: 1, skipp: 1}`:              false,
		`limit:`:                                  false,
		`limt: {rows: 1}`:                         false,
		`{name: lonely}`:                          false,
		`{dummy: , log: }`:                        false,
		`{dummy: , from: {a: b}}`:                 false,
		`log: {level: loud}`:                      false,
		`append: {fill: perhaps}`:                 false,
		`filter: {where: [a, b]}`:                 false,
		`select: {keep: {a: b}}`:                  false,
		`compute: {fields: {a: [1]}}`:             false,
		`inline_input: {fields: a, rows: [1, 2]}`: false,
	} {
		text := "steps:\n- generate:\n- " + step
		if bySchema, byBuild := validate(validator, text), build(text); (bySchema == nil) != valid || (byBuild == nil) != valid {
			t.Errorf("%s: the schema says %v, and Build %v", step, bySchema, byBuild)
		}
	}
	for _, text := range []string{"steps: []", "name: x", "{steps: [{generate: }], step: 1}"} {
		if validate(validator, text) == nil {
			t.Errorf("the schema takes %s", text)
		}
	}
	relaxed := newValidator(t, map[string]loader.Defaults{"limit": {Settings: []loader.Setting{{Name: "rows", Value: "1"}}}})
	if err := validate(relaxed, "steps: [{generate: }, {limit: }]"); err != nil {
		t.Errorf("an option with a default in the profile is required: %v", err)
	}
}

func TestSearch(t *testing.T) {
	for phrase, first := range map[string]string{"Select values": "select", "SelectValues": "select", "calc": "compute", "csv": "text_input", "union all": "append", "alculator": ""} {
		got := ""
		if found := reference.Search(catalog.Registry().Steps, phrase); len(found) > 0 {
			got = found[0].Kind
		}
		if got != first {
			t.Errorf("%s finds %q first, want %q", phrase, got, first)
		}
	}
}

func TestPageTellsOfEveryOptionAndLeadsNowhereElse(t *testing.T) {
	specs := catalog.Registry().Steps
	page := reference.Page(specs)
	for _, link := range regexp.MustCompile(`\]\(#([^)]+)\)`).FindAllStringSubmatch(page, -1) {
		if strings.Count(page, "\n### "+link[1]+"\n")+strings.Count(page, `<a id="`+link[1]+`">`) != 1 {
			t.Errorf("the link to %s has no one target", link[1])
		}
	}
	for _, spec := range specs {
		_, section, _ := strings.Cut(page, "\n### "+spec.Kind+"\n")
		section, _, _ = strings.Cut(section, "\n##")
		for _, option := range spec.Options {
			if !strings.Contains(section, "\n| `"+option.Name+"` |") && !strings.Contains(section, "[`"+option.Name+"`](") || option.Help == "" {
				t.Errorf("the page does not explain %s of %s", option.Name, spec.Kind)
			}
		}
	}
}
