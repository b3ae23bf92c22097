package expr

import "github.com/ladle-etl/ladle/loader"

// Meet gives the type in which = would compare values, which may be bound to different rows.
func Meet(values ...*Value) (loader.Type, error) {
	b := binder{Expression: &Expression{}}
	nodes := make([]*node, len(values))
	for i, value := range values {
		nodes[i] = value.root
	}
	common, err := b.commonType(0, nodes)
	if err != nil {
		return common, loader.Invalidf("%s and %s do not go together", nodes[0].describe(), nodes[len(nodes)-1].describe()).
			Hintf("Change the type of one, as in cast(x as text).")
	}
	if common.Kind == loader.Untyped {
		return b.guessType(0, nodes, false)
	}
	return common, nil
}
