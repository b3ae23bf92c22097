package catalog

import (
	"slices"

	"github.com/ladle-etl/ladle/connectors/tasks"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
	"github.com/ladle-etl/ladle/loader/kettle"
)

// Tasks gives a new registry of all tasks, which the caller may add to.
func Tasks() *job.Registry {
	return &job.Registry{Tasks: slices.Concat(job.Specs(), []*job.Spec{migrateSpec(), auditSpec()}, tasks.Specs()), Formats: kettle.Home{}.Formats()}
}

// WithDefaults lists the steps and tasks that a profile file may give defaults to. A kind that is both is the step.
func WithDefaults(steps *loader.Registry, all *job.Registry) []*loader.Spec {
	specs := slices.Clone(steps.Steps)
	for _, task := range all.Tasks {
		if steps.Step(task.Kind) == nil {
			specs = append(specs, task.Description())
		}
	}
	return specs
}
