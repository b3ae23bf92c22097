package kettle_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/cmd/catalog"
	"github.com/ladle-etl/ladle/connectors/testdb"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/kettle"
	"github.com/ladle-etl/ladle/loader/steptest"
)

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }

// step spells a step of a transformation.
func step(name, kind, settings string) string {
	return fmt.Sprintf("<step><name>%s</name><type>%s</type>%s<GUI><xloc>1</xloc><yloc>2</yloc><draw>Y</draw></GUI></step>\n", name, kind, settings)
}

// hops spells a chain of hops.
func hops(names ...string) string {
	var chain string
	for i, to := range names[1:] {
		chain += fmt.Sprintf("<hop><from>%s</from><to>%s</to><enabled>Y</enabled></hop>", names[i], to)
	}
	return "<order>" + chain + "</order>\n"
}

func ktr(parts ...string) string {
	return "<transformation>\n" + strings.Join(parts, "") + "</transformation>"
}

// bench runs transformations. Set its Settings.Profiles for one that uses a database.
type bench struct {
	*steptest.Bench
	t *testing.T
}

func newBench(t *testing.T) bench {
	b := bench{steptest.New(t, catalog.Registry().Steps...), t}
	b.Registry.Connect = catalog.Registry().Connect
	return b
}

// pipeline converts a transformation to YAML, and collects the rows of the Dummy step named out, if there is one.
func (b bench) pipeline(text string) string {
	b.t.Helper()
	doc, err := kettle.Transformation(filepath.Join(b.Dir, "test.ktr"), []byte(text))
	if err != nil {
		b.t.Fatal(err)
	}
	for _, s := range doc.Steps {
		if s.Name == "out" {
			doc.Steps = append(doc.Steps, loader.StepDocument{Kind: "collect", From: []string{"out"}})
		}
	}
	converted, err := doc.YAML()
	if err != nil {
		b.t.Fatal(err)
	}
	b.t.Logf("%s", converted)
	return string(converted)
}

// expect fails unless the step named out gets these lines: the names of the fields, then the rows.
func (b bench) expect(text string, want ...string) {
	b.t.Helper()
	b.Expect(b.t, b.pipeline(text), want...)
}

// refused fails unless the translation is refused with each of the words.
func refused(t *testing.T, text string, words ...string) {
	t.Helper()
	_, err := kettle.Transformation("test.ktr", []byte(text))
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("want an error with %q, got: %v", word, err)
		}
	}
}
