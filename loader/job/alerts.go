package job

import (
	"context"
	"slices"

	"github.com/ladle-etl/ladle/loader"
)

// NotifyCategory is that of the tasks that only tell somebody.
const NotifyCategory = "Notify"

// isAlert reports whether the task would tell of a failure at the very start of its job.
func (n *node) isAlert() bool {
	return n.spec != nil && n.spec.Category == NotifyCategory && n.isHandler()
}

// alert tells of a run that could not start. Other handlers stay out: they may
// be mistaken themselves, or clean up under a run that is still going.
func (r *run) alert(ctx context.Context, doc *Document, cause error) {
	if r.Run.DryRun || r.Resume != nil {
		return // somebody is watching
	}
	r.recorder.journal = nil // the run before it can still be resumed
	in := &instance{run: r}
	// The cause has the mistakes of these three, and each gives what it could read.
	in.plan, _ = newPlan(doc, r.Registry)
	given := firstValues(r.Run.Clock, r.Run.AsOf, r.Setup.Params)
	own, _ := in.reader(given).own()
	in.values = given.with(own...)
	in.rules, _ = in.reader(in.values).rules()
	in.rules.maxPasses = 1
	for _, fault := range loader.Errors(r.hide(cause, in.values)) {
		in.failures = append(in.failures, failure{fault: fault})
	}
	for _, n := range in.plan.nodes {
		if !n.isAlert() || n.ForEach != "" || ctx.Err() != nil {
			continue
		}
		scope := in.scopeFor(turn{node: n, pass: 1, previous: ending{status: Blocked}}, &schedule{})
		if sent := scope.take(ctx); sent.err != nil {
			scope.Log().Warn("the alert was not sent: " + loader.Errors(sent.err)[0].Summary())
		} else if sent.status == Done {
			scope.Log().Info("sent word that the job did not start")
		}
	}
}

// build makes the task. After a failure, an alert goes out even if it quotes variables that no task has lived to set.
func (s *Scope) build(reader reader) (Task, error) {
	task, _, err := reader.task(s.turn.node)
	if !s.turn.isAlert() || len(s.failures) == 0 {
		return task, err
	}
	for filled, faults := s.values, err; faults != nil; {
		all := loader.Errors(faults)
		at := slices.IndexFunc(all, func(fault *loader.Error) bool {
			_, has := filled.lookup(fault.Unset())
			return fault.Unset() != "" && !has && !IsSecret(fault.Unset(), nil)
		})
		if at < 0 {
			return nil, err
		}
		filled = filled.with(Variable{Name: all[at].Unset(), Value: "(not set)"})
		task, _, faults = s.job.reader(filled).task(s.turn.node)
	}
	return task, nil
}
