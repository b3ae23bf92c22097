package kettle

import (
	"strings"
)

func filterRows(s *step) {
	s.routeByTruth(s.emit("filter", options{"where", s.condition(s.first("compare/condition"))}))
}

// routeByTruth sends a filter's rows to the targets that the step names. If it names none, the true rows go on.
func (s *step) routeByTruth(filter string) {
	named := false
	for _, target := range [][2]string{{"send_false_to", filter + ".false"}, {"send_true_to", filter}} {
		name := s.text(target[0])
		s.route(name, target[1])
		named = named || s.trans.byName[strings.ToLower(name)] != nil
	}
	if named {
		s.starveOthers()
	}
}

// starveOthers gives no rows to the targets that the step does not name, though a hop leads to them.
func (s *step) starveOthers() {
	errorTarget := s.errorHandling().text("target_step")
	none := ""
	for _, target := range s.targets {
		if s.routes[target] != "" || strings.EqualFold(target.name, errorTarget) {
			continue
		}
		if none == "" {
			none = s.emit("filter", options{"where", "false"})
		}
		s.routes[target] = none
	}
}
