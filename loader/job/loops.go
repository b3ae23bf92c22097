package job

import (
	"errors"
	"slices"

	"github.com/ladle-etl/ladle/loader"
)

// findGroups finds the strongly connected components, by Kosaraju's method.
func (p *plan) findGroups() {
	var order []*node
	var visit, gather func(*node)
	visit = func(n *node) {
		if n.group == 0 {
			n.group = -1
			for _, e := range n.followers {
				visit(e.to)
			}
			order = append(order, n)
		}
	}
	gather = func(n *node) {
		if n.group < 0 {
			n.group = len(p.groups) - 1
			p.groups[n.group] = append(p.groups[n.group], n)
			for _, e := range n.waits {
				gather(e.from)
			}
		}
	}
	for _, n := range p.nodes {
		visit(n)
	}
	for _, n := range slices.Backward(order) {
		if n.group < 0 {
			p.groups = append(p.groups, nil)
			gather(n)
		}
	}
}

func (p *plan) checkGroups() error {
	var faults []error
	for _, group := range p.groups {
		var fault *loader.Error
		entered := !group[0].has(Whenever)
		for _, n := range group {
			for _, e := range n.waits {
				entered = entered || e.from.group != n.group
				if e.from.group == n.group && e.form != Whenever {
					fault = loader.Invalidf("task %s waits for itself, through %s: %s", n.name, e.form, e.from.name).
						Hintf("If a loop is meant, link all of its tasks with whenever.").At(p.at(e.line))
				}
			}
		}
		if fault == nil && !entered && len(group[0].waits) > 0 {
			fault = loader.Invalidf("nothing starts the loop of task %s", group[0].name).
				Hintf("Add a task before the loop, and name it under whenever too.").At(group[0].place)
		}
		if fault != nil {
			faults = append(faults, fault)
		}
	}
	return errors.Join(faults...)
}
