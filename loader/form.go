package loader

import (
	"errors"
	"iter"

	"go.yaml.in/yaml/v3"
)

// Form is a YAML file that is being read by the rules and limits of a pipeline file,
// whatever it holds. Its methods note mistakes and go on.
type Form struct {
	Root   *yaml.Node
	reader documentReader
}

// Pipeline reads the file as a pipeline.
func (f *Form) Pipeline() *Document {
	f.reader.readRoot(f.Root)
	return f.reader.doc
}

// Name is what the file is called unless it says otherwise.
func (f *Form) Name() string { return f.reader.doc.Name }

// Faults gives the mistakes so far, joined.
func (f *Form) Faults() error { return errors.Join(f.reader.doc.faults...) }

// Failf notes a mistake.
func (f *Form) Failf(node *yaml.Node, format string, args ...any) *Error {
	return f.reader.failf(node, format, args...)
}

// Entries yields the keys and values of a mapping. Here and below, what names the node in messages.
func (f *Form) Entries(node *yaml.Node, what string) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for _, e := range f.reader.entries(node, what, 0) {
			if !yield(e.key, e.value) {
				return
			}
		}
	}
}

// Items yields the items of a list.
func (f *Form) Items(node *yaml.Node) iter.Seq[*yaml.Node] {
	return func(yield func(*yaml.Node) bool) {
		for _, item := range node.Content {
			if !f.reader.spend(item) || !yield(f.reader.follow(item)) {
				return
			}
		}
	}
}

// Scalar reads one value.
func (f *Form) Scalar(node *yaml.Node, what string) string { return f.reader.scalar(node, what) }

// List reads a list of values, or one that stands for it.
func (f *Form) List(node *yaml.Node, what string) []string { return f.reader.list(node, what) }

// Setting reads an option.
func (f *Form) Setting(key, value *yaml.Node) Setting {
	return Setting{Name: key.Value, Value: f.reader.value(entry{key, value}), Line: int64(key.Line)}
}

// Params reads the section params.
func (f *Form) Params(node *yaml.Node) []Param {
	f.reader.readParams(node)
	return f.reader.doc.Params
}

// Point reads a place on the canvas.
func (f *Form) Point(node *yaml.Node) *Point { return f.reader.point(node) }

// Notes reads the section notes.
func (f *Form) Notes(node *yaml.Node) []Note { return f.reader.notes(node) }
