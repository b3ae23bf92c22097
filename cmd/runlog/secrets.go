package runlog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/configs"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

// Hider takes the values of secret variables out of messages, into which a program's output or a ${name} may have put them.
// The zero value hides nothing.
type Hider struct{ replacer *strings.Replacer }

// NewHider finds the secrets among values by name.
func NewHider(sets ...map[string]string) Hider {
	const shortest = 4 // hiding a shorter one would garble any message, and so give it away
	var secrets []string
	for _, set := range sets {
		for name, value := range set {
			if _, isSwitch := loader.ParseSwitch(value); !isSwitch && len(value) >= shortest && name != "PWD" && job.IsSecret(name, value) {
				secrets = append(secrets, value)
			}
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, secret := range secrets {
		pairs = append(pairs, secret, configs.Hidden)
	}
	return Hider{strings.NewReplacer(pairs...)}
}

// Text gives the text without secrets.
func (h Hider) Text(text string) string {
	if h.replacer == nil {
		return text
	}
	return h.replacer.Replace(text)
}

// The rest give copies, as the run may still be using the originals.

func each[T any](items []T, change func(T) T) (changed []T) {
	for _, item := range items {
		changed = append(changed, change(item))
	}
	return changed
}

func (h Hider) fault(fault *loader.Error) *loader.Error {
	hidden := *fault
	hidden.Message, hidden.Hint, hidden.File, hidden.Fixes = h.Text(fault.Message), h.Text(fault.Hint), h.Text(fault.File), nil
	return &hidden
}

func (h Hider) pipeline(report *loader.Report) *loader.Report {
	if report == nil {
		return nil
	}
	hidden := *report
	hidden.Errors = nil // the run or task has them
	hidden.Steps = each(report.Steps, func(step loader.StepReport) loader.StepReport {
		step.Notes = each(step.Notes, h.Text)
		return step
	})
	return &hidden
}

func (h Hider) task(task *job.TaskReport) *job.TaskReport {
	if task == nil {
		return nil
	}
	hidden := *task
	hidden.Notes, hidden.Pipeline = each(task.Notes, h.Text), h.pipeline(task.Pipeline)
	hidden.Errors = each(task.Errors[:min(len(task.Errors), mostErrors)], h.fault)
	return &hidden
}

// params gives the parameters that may be stored, and adds the names of the others to secrets.
func (h Hider) params(params map[string]string, secrets []string) (map[string]string, []string) {
	kept := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if value := params[name]; job.IsSecret(name, value) || h.Text(value) != value {
			secrets = append(slices.Clip(secrets), name)
		} else {
			kept[name] = value
		}
	}
	return kept, secrets
}

// entry has a resumed run set variables again where one is a secret under another name.
func (h Hider) entry(entry job.Entry) job.Entry {
	holdsSecret := func(variable job.Variable) bool {
		text, _ := variable.Value.(string)
		return h.Text(text) != text
	}
	if entry.Report = h.task(entry.Report); entry.Kind == "set_variables" && slices.ContainsFunc(entry.Variables, holdsSecret) {
		entry.Variables, entry.Replay = nil, true
	}
	return entry
}
