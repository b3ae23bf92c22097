package kettle

import (
	"slices"
	"strings"
)

func stepTypes() []stepType {
	return slices.Concat(
		flowSteps(),
		fuzzySteps(),
		rowSteps(),
		scriptSteps(),
		sortingSteps(), joinSteps(), groupSteps(), mappingSteps(), blockingSteps(),
		sourceSteps(),
		tableSteps(),
		dimensionSteps(),
	)
}

func findStepType(id string) *stepType {
	for _, known := range stepTypes() {
		if slices.ContainsFunc(known.ids, func(other string) bool { return strings.EqualFold(id, other) }) {
			return &known
		}
	}
	return nil
}
