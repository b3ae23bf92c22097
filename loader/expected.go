package loader

import "context"

// ExpectedFields gives what the first step that reads this one expects (see Spec.Expects), or nil.
func (s *Scope) ExpectedFields(ctx context.Context) ([]string, error) {
	below := s.Below()
	if len(below) == 0 || below[0].node.spec.Expects == nil {
		return nil, nil
	}
	names, err := below[0].node.spec.Expects(ctx, below[0])
	return names, below[0].Blame(err)
}
