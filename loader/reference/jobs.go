package reference

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

// TaskPage gives the body of the reference of tasks as Markdown.
func TaskPage(tasks []*job.Spec) string {
	var page strings.Builder
	var specs []*loader.Spec
	for _, task := range tasks {
		spec := task.Description()
		if specs = append(specs, spec); task.Short != "" {
			spec.Help = strings.TrimSpace(spec.Help + " A bare value is its `" + task.Short + "`.")
		}
	}
	categories := ByCategory(specs)
	for _, category := range categories {
		fmt.Fprintf(&page, "\n| %s | What it does |\n|---|---|\n", category.Name)
		for _, spec := range category.Steps {
			fmt.Fprintf(&page, "| [`%s`](#%[1]s) | %s |\n", spec.Kind, cell(spec.Summary))
		}
	}
	page.WriteString("\n## Keys of a job\n\nBeside `name`, `description`, `params` and `tasks`:\n")
	writeOptions(&page, job.Options())
	page.WriteString("\n## Keys of every task\n\nBeside `name` and `description`:\n")
	writeOptions(&page, slices.Concat(job.LinkOptions(), job.ControlOptions()))
	for _, category := range categories {
		fmt.Fprintf(&page, "\n## %s tasks\n", category.Name)
		for _, spec := range category.Steps {
			writeStep(&page, spec, nil)
		}
	}
	return page.String()
}

// JobSchema is Schema for job files. It requires no option, since one may stand beside its action or come from defaults.
func JobSchema(tasks []*job.Spec) []byte {
	keys := slices.Concat(job.LinkOptions(), job.ControlOptions())
	var oneKind []schema
	for _, task := range tasks {
		options := slices.Concat(task.Options, keys)
		action := stepSchema(task.Description(), loader.Defaults{})
		action["type"], action["properties"] = []string{"object", "null"}, properties(options, schema{})
		delete(action, "required")
		forms := []schema{action}
		if short, has := task.Option(task.Short); has {
			forms = append(forms, optionSchema(short))
		}
		own := properties(options, schema{
			"name": described("What links and reports call the task.", ref("value")), "description": described("Free text.", ref("value")), "at": ref("list"),
			task.Kind: schema{"description": task.Summary, "anyOf": forms},
		})
		oneKind = append(oneKind, schema{"type": "object", "required": []string{task.Kind}, "properties": own, "additionalProperties": false})
	}
	return fileSchema("job", "tasks", properties(job.Options(), schema{
		"tasks": schema{"description": "The tasks. Each has one action.", "type": "array", "minItems": 1, "items": schema{"oneOf": oneKind}},
	}))
}

func properties(options []loader.Option, others schema) schema {
	for _, option := range options {
		others[option.Name] = optionSchema(option)
	}
	return others
}
