package xml

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/connectors/files"
	"github.com/ladle-etl/ladle/connectors/nested"
	"github.com/ladle-etl/ladle/loader"
)

// transcript writes down a document without its spaces and prefixes, in which parsers may differ.
type transcript struct{ strings.Builder }

func (w *transcript) add(mark string, text []byte) {
	w.WriteString(mark + strings.Join(strings.FieldsFunc(string(text), func(c rune) bool { return c <= ' ' }), ""))
}

func (w *transcript) Open(item *nested.Item) error {
	w.add("<", nil)
	for _, attribute := range item.Attributes {
		w.add("=", attribute.Value)
	}
	w.add(">", item.Value)
	return nil
}

func (w *transcript) Close() error {
	w.add("/", nil)
	return nil
}

func (w *transcript) Leaf(item *nested.Item) error {
	if item.Kind == nested.Text {
		w.add("", item.Value)
		return nil
	}
	return errors.Join(w.Open(item), w.Close())
}

func (w *transcript) Abandon(fault *loader.Error, _ []byte) error { return fault }

var room = make([]byte, 1<<20)

// transcribe parses a document whose first window ends at cut.
func transcribe(document []byte, cut int) (string, error) {
	window := nested.NewWindow(bytes.NewReader(document[cut:]))
	window.Data = append(room[:0], document[:cut]...)
	var w transcript
	err := new(parser).parse(window, &files.Source{}, &w)
	return w.String(), err
}

func transcribeByLibrary(document []byte) (string, error) {
	var w transcript
	w.add("<>", nil)
	for decoder := xml.NewDecoder(bytes.NewReader(document)); ; {
		token, err := decoder.Token()
		switch token := token.(type) {
		case nil:
			if errors.Is(err, io.EOF) {
				err = w.Close()
			}
			return w.String(), err
		case xml.StartElement:
			item := &nested.Item{}
			for _, attribute := range token.Attr {
				item.Attributes = append(item.Attributes, nested.Pair{Value: []byte(attribute.Value)})
			}
			_ = w.Open(item)
		case xml.EndElement:
			_ = w.Close()
		case xml.CharData:
			w.add("", token)
		}
	}
}

// FuzzParser holds the parser against the standard library's, and against itself wherever a window ends.
func FuzzParser(f *testing.F) {
	f.Add([]byte(world))
	f.Add([]byte("<a b='&lt;\"' c = \"é\">x<![CDATA[]]]]>\r\n<?p?><d/>&#x20AC;<!--c--><e>é</e ></a>"))
	f.Add([]byte(`<!DOCTYPE a [<!ENTITY e "x"><!ENTITY % p SYSTEM "p">%p;<!ATTLIST a b CDATA #IMPLIED>]><a>&e;</a>`))
	f.Fuzz(func(t *testing.T, document []byte) {
		got, err := transcribe(document, 0)
		for cut := 1; cut <= len(document); cut += 1 + len(document)/40 {
			if other, otherErr := transcribe(document, cut); (err == nil) != (otherErr == nil) || err == nil && other != got {
				t.Fatalf("cut at %d: %s, %v; whole: %s, %v", cut, other, otherErr, got, err)
			}
		}
		if want, theirs := transcribeByLibrary(document); err == nil && theirs == nil && got != want && !bytes.Contains(document, []byte("<!DOCTYPE")) {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}
