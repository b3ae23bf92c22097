package sets

import "github.com/ladle-etl/ladle/loader"

// SpecsWithin is Specs with another budget.
func SpecsWithin(bytes int) []*loader.Spec { return memory(bytes).specs() }
