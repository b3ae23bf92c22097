package xml

import (
	"bytes"

	"github.com/ladle-etl/ladle/connectors/nested"
)

// namespaces gives names the prefixes that the option namespaces chose, whatever the document calls them.
type namespaces struct {
	chosen map[string]string // namespace to prefix; nil where names stay as written
	taken  map[string]bool   // those prefixes
	bound  []binding
}

type binding struct {
	depth            int
	written, renamed string
}

// rename notes what an element declares, and renames it and its attributes into room.
func (n *namespaces) rename(room []byte, element *nested.Item, depth int) []byte {
	for _, attribute := range element.Attributes {
		if !isDeclaration(string(attribute.Name)) {
			continue
		}
		written := string(bytes.TrimPrefix(attribute.Name[len("xmlns"):], []byte(":")))
		renamed, isChosen := n.chosen[string(attribute.Value)]
		if !isChosen {
			if renamed = written; n.taken[written] {
				renamed += "_"
			}
		}
		n.bound = append(n.bound, binding{depth, written, renamed})
	}
	room, element.Name = n.apply(room, element.Name)
	for i := range element.Attributes {
		if name := &element.Attributes[i].Name; bytes.IndexByte(*name, ':') > 0 {
			room, *name = n.apply(room, *name)
		}
	}
	return room
}

func isDeclaration(name string) bool {
	return name == "xmlns" || len(name) > len("xmlns:") && name[:len("xmlns:")] == "xmlns:"
}

func (n *namespaces) apply(room, name []byte) (_, renamed []byte) {
	colon := bytes.IndexByte(name, ':')
	for i := len(n.bound) - 1; i >= 0; i-- {
		if b := &n.bound[i]; b.written == string(name[:max(colon, 0)]) {
			if b.renamed == b.written {
				break
			}
			start := len(room)
			room = append(append(append(room, b.renamed...), ':'), name[colon+1:]...)
			return room, room[start:]
		}
	}
	return room, name
}

// leave forgets what the element at a depth declared.
func (n *namespaces) leave(depth int) {
	for len(n.bound) > 0 && n.bound[len(n.bound)-1].depth >= depth {
		n.bound = n.bound[:len(n.bound)-1]
	}
}
