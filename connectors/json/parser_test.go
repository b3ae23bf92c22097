package json

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/connectors/nested"
	"github.com/ladle-etl/ladle/loader"
)

// transcript writes down a document's tokens.
type transcript struct {
	strings.Builder
	open []nested.Kind
}

func (w *transcript) Leaf(item *nested.Item) error {
	if len(w.open) > 0 && w.open[len(w.open)-1] == nested.Object {
		fmt.Fprintf(w, "%s,", item.Name)
	}
	fmt.Fprintf(w, "%s%s,", map[nested.Kind]string{nested.Object: "{", nested.Array: "[", nested.Null: "<nil>"}[item.Kind], item.Value)
	return nil
}

func (w *transcript) Open(item *nested.Item) error {
	err := w.Leaf(item)
	w.open = append(w.open, item.Kind)
	return err
}

func (w *transcript) Close() error {
	w.WriteString(map[nested.Kind]string{nested.Object: "},", nested.Array: "],"}[w.open[len(w.open)-1]])
	w.open = w.open[:len(w.open)-1]
	return nil
}

func (w *transcript) Abandon(fault *loader.Error, _ []byte) error {
	w.open = nil
	fmt.Fprintf(w, "\x00%d", fault.Line)
	return nil
}

var room = make([]byte, 1<<20)

// transcribe parses a document whose first window ends at cut.
func transcribe(document []byte, cut int) (string, error) {
	window := nested.NewWindow(bytes.NewReader(document[cut:]))
	window.Data = append(room[:0], document[:cut]...)
	var w transcript
	err := newParser()(window, &files.Source{}, &w)
	return w.String(), err
}

// FuzzParser holds the parser against the standard library's, and against itself wherever a window ends.
func FuzzParser(f *testing.F) {
	f.Add([]byte(shop))
	f.Add([]byte(`[-0.5e+3,"é\u00e9\ud83d\ude00\\",null,{"":[]}]`))
	f.Add([]byte("{\"a\":1}\r\n{\"a\":\n{\"b\":true} \n{\n}"))
	f.Add([]byte("{}\n\n00\n{}"))
	f.Fuzz(func(t *testing.T, document []byte) {
		got, err := transcribe(document, 0)
		for cut := 1; cut <= len(document); cut += 1 + len(document)/40 {
			if other, otherErr := transcribe(document, cut); (err == nil) != (otherErr == nil) || other != got {
				t.Fatalf("cut at %d: %q, %v; whole: %q, %v", cut, other, otherErr, got, err)
			}
		}
		if err != nil {
			// The library mends what the parser refuses: stray bytes, half characters and NUL.
			if json.Valid(document) && utf8.Valid(document) && !bytes.Contains(document, []byte(`\u`)) && len(document) < 2*nested.MaxDepth {
				t.Fatal(err)
			}
			return
		}
		var want strings.Builder
		decoder := json.NewDecoder(bytes.NewReader(document))
		decoder.UseNumber()
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			fmt.Fprintf(&want, "%v,", token)
		}
		if got != want.String() && !strings.Contains(got, "\x00") {
			t.Fatalf("got %s, want %s", got, &want)
		}
	})
}
