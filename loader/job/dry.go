package job

import "github.com/ladle-etl/ladle/loader"

// excuse says why a task's failure only comes of the run being dry, or is empty.
func (s *Scope) excuse(err error) string {
	if err == nil || !s.DryRun() || s.nested != nil {
		return ""
	}
	fault := loader.Errors(err)[0]
	switch {
	case fault.Unset() != "":
		return fault.Message + " in a dry run"
	case loader.Lacks(err) && s.job.pretended.Load():
		s.Log().Warn("not tried, and will fail unless an earlier task sees to this: " + fault.Summary())
		return "not tried: " + fault.Message
	}
	return ""
}
