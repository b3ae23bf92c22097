package loader

import "slices"

// Tap is a point of a pipeline at which to read its rows.
type Tap struct {
	// Step is a name or name.port, as in `from`; empty for the last step.
	Step string
	// Before, if set, picks the steps whose input is read in place of their output. So is
	// that of a step which passes no rows on.
	Before func(*Spec) bool
	// Reader takes the rows. It has one input and no options.
	Reader *Spec
}

// BuildUpTo is Build for the part of a pipeline that leads to a tap. It also names the steps that the tap reads.
func BuildUpTo(doc *Document, setup Setup, tap Tap) (pipeline *Pipeline, sources []string, err error) {
	b := newBuilder(doc, setup)
	nodes, err := b.graph()
	if err != nil {
		return nil, nil, err
	}
	reader := &node{name: tap.Reader.Kind, spec: tap.Reader, options: &Options{variables: &variables{}}, place: Place{File: doc.File}}
	if reader.from, err = tap.find(slices.Concat(nodes, b.whole.calls), b.whole.last); err != nil {
		return nil, nil, err
	}
	for _, source := range reader.from {
		name := source.node.name
		if source.port != source.node.ports[0] {
			name += "." + source.port
		}
		sources = append(sources, name)
	}
	for _, n := range nodes {
		n.tapped = true
	}
	linkFollowers(nodes)
	pipeline, err = newPipeline(doc, setup, []*node{reader})
	return pipeline, sources, err
}

// Tapped reports whether only the steps up to a tap run, so that a port may lack readers that the pipeline has.
func (s *Scope) Tapped() bool { return s.node.tapped }

func (t Tap) find(nodes []*node, last *node) ([]link, error) {
	names := nodeNames(nodes)
	if t.Step == "" {
		t.Step = last.name
	}
	if i := slices.Index(names, t.Step); i >= 0 && len(nodes[i].from) > 0 {
		n := nodes[i]
		if len(n.ports) == 0 || n.ports[0] == ErrorPort || t.Before != nil && t.Before(n.spec) {
			return n.from, nil
		}
	}
	source, err := findLink(nodes, names, t.Step)
	if err != nil {
		return nil, err
	}
	return []link{source.spliced()}, nil
}
