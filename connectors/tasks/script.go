package tasks

import (
	"context"
	"regexp"
	"strings"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
	"github.com/ladle-etl/ladle/loader/steps/script"
)

// uncounted are Kettle's counts of the entry before, which no task hands on.
var uncounted = regexp.MustCompile(`\b(lines_(input|output|updated|rejected|read|written)|files_retrieved|exit_status|getNrLines\w+|getNrFiles\w+|getExitStatus|getEntryNr)\b`)

func scriptSpec() *job.Spec {
	return &job.Spec{
		Spec: loader.Spec{
			Kind: "kettle_script", Category: RunCategory, Summary: "Test with JavaScript that was written for a Kettle job.",
			Help:    "Its last value is the answer. It can use `errors`, `previous_result.getResult()`, and `getVariable` and `setVariable` of `parent_job`.",
			Example: "- name: weekend\n  kettle_script: new Date().getDay() % 6 == 0",
			Options: []loader.Option{{Name: "code", Type: loader.ScriptOption, Required: true, Help: "The script."}},
		},
		Short: "code", Test: true,
		New: newScript,
		Effects: func(settings []loader.Setting) job.Effects {
			return job.Effects{ReadsOthers: true, SetsOthers: strings.Contains(strings.Join(job.Keys(settings, "code"), ""), "setVariable")}
		},
	}
}

func newScript(options *loader.Options) (job.Task, error) {
	if name := uncounted.FindString(options.Text("code")); name != "" {
		return nil, options.Invalidf("code", "%s is not supported in a job's script", name).Hintf("Have the pipeline set a variable to its count.")
	}
	condition, err := script.NewCondition(options.Text("code"))
	return job.TaskFunc(func(ctx context.Context, scope *job.Scope) error {
		set := map[string]string{}
		variable := func(name string) (string, bool) {
			if value, found := set[strings.ToLower(name)]; found {
				return value, true
			}
			value, err := options.Expand("code", "${"+name+"}", nil)
			return value, err == nil
		}
		previous, _ := variable("previous_status")
		facts := script.Facts{Succeeded: previous == string(job.Done), Variable: variable, Log: scope.Log(), SetVariable: func(name, value string) {
			set[strings.ToLower(name)] = value
			scope.Set(job.Variable{Name: name, Value: value})
		}}
		if previous == string(job.Failed) {
			facts.Counts = map[string]int64{"errors": 1}
		}
		holds, err := condition.Test(ctx, facts)
		if !holds {
			scope.AnswerFalse("the script's answer is no")
		}
		return err
	}), err
}
