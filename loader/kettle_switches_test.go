package loader_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/steps"
	"github.com/ladle-etl/ladle/loader/steptest"
)

func TestKettleSettingsThatChangeResultsAreRefused(t *testing.T) {
	const kettle = "compatibility: kettle\n"
	for _, c := range []struct {
		preamble, name, value string
		refused               bool
	}{
		{kettle, "KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO", "Y", true},
		{kettle, "KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO", "N", false},
		{kettle, "KETTLE_DEFAULT_DATE_FORMAT", "dd.MM.yyyy", true},
		{kettle, "KETTLE_DEFAULT_DATE_FORMAT", "", false},
		{"", "KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL", "Y", false},
	} {
		doc, err := loader.ParseDocument("a.yaml", []byte(c.preamble+"steps: [{given: {fields: [a]}}]"))
		if err != nil {
			t.Fatal(err)
		}
		_, err = loader.Build(doc, loader.Setup{
			Registry: steptest.New(t).Registry, KettleVariable: func(name string) (string, bool) { return c.value, name == c.name },
		})
		if c.refused != (err != nil) || c.refused && !strings.Contains(err.Error(), c.name) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestKettleSettingsAreRefusedInACalledFile(t *testing.T) {
	const name = "KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL"
	b := steptest.New(t, steps.Specs()...)
	b.Write(t, "inner.yaml", "compatibility: kettle\nsteps: [{given: {fields: [a]}}]")
	doc, err := loader.ParseDocument(filepath.Join(b.Dir, "outer.yaml"), []byte("steps: [{pipeline: {path: inner.yaml}}]"))
	if err != nil {
		t.Fatal(err)
	}
	_, err = loader.Build(doc, loader.Setup{Registry: b.Registry, KettleVariable: func(asked string) (string, bool) { return "Y", asked == name }})
	if err == nil || !strings.Contains(err.Error(), name) {
		t.Errorf("got %v", err)
	}
}
