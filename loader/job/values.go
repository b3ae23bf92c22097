package job

import (
	"maps"
	"strings"
	"time"

	"github.com/ladle-etl/ladle/loader"
)

// Variable is a value that a task sets: nil, or a string, int64 or bool.
type Variable struct {
	Name  string `json:"name"`
	Value any    `json:"value"`
	Up    int    `json:"up,omitempty"` // how many of the jobs above this one get it too
}

// ToRoot is the Up of a variable that all jobs above get.
const ToRoot = maxDepth

// values are variables by name in lower case. They are never changed, so tasks can share them.
type values map[string]any

func (v values) lookup(name string) (any, bool) {
	value, found := v[strings.ToLower(name)]
	return value, found
}

func (v values) with(set ...Variable) values {
	if len(set) == 0 {
		return v
	}
	changed := make(values, len(v)+len(set))
	maps.Copy(changed, v)
	for _, variable := range set {
		changed[strings.ToLower(variable.Name)] = variable.Value
	}
	return changed
}

func (v values) withoutEmpty() values {
	kept := maps.Clone(v)
	maps.DeleteFunc(kept, func(_ string, value any) bool { return value == nil || value == "" })
	return kept
}

// firstValues are the variables that a run starts with.
func firstValues(clock time.Time, asOf *loader.Moment, params map[string]string) values {
	if asOf != nil {
		clock = asOf.Time
	}
	v := values{"job_date": clock.Format(time.DateOnly), "job_time": clock.Format(time.DateTime)}
	for name, text := range params {
		v[strings.ToLower(name)] = text
	}
	return v
}
