package loader

import (
	"errors"
	"slices"
)

// WaitKind is the kind of step whose option `for` names its leaders. See Scope.BatchesAfterLeaders.
const WaitKind = "wait"

// linkAwaited gives a waiting step the steps that it names, among those of its own document.
func linkAwaited(n *node, nodes []*node, names []string) error {
	var faults []error
	for _, name := range n.options.List("for") {
		i := slices.Index(names, name)
		if i < 0 {
			faults = append(faults, n.options.Invalidf("for", "there is no step named %s to wait for", Show(name)).Hintf("%s", Suggest(name, names)))
			continue
		}
		awaited := nodes[i : i+1]
		if nodes[i].waitsFor(n, map[*node]bool{}) {
			faults = append(faults, n.options.Invalidf("for", "step %s cannot end before this one has passed on its rows", name))
		} else if nodes[i].callee != nil {
			awaited = nodes[i].callee.nodes
		}
		for _, leader := range awaited {
			n.leaders, leader.awaited = append(n.leaders, link{node: leader}), true
		}
	}
	return errors.Join(faults...)
}
