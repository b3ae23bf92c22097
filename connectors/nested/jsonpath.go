package nested

import (
	"math"
	"slices"
	"strings"
)

func isJSONNameRune(c rune) bool { return !strings.ContainsRune(".[]()~=!<>&|,'\" \t\r\n", c) }

func (s *scanner) jsonPath() *path {
	p := &path{}
	// Names such as $ref and @id start with the signs of the top and of the row.
	switch first := s.run(isJSONNameRune); first {
	case "$":
		p.absolute = true
	case "@":
	case "":
		if !strings.HasPrefix(s.rest, ".") && !strings.HasPrefix(s.rest, "[") && !strings.HasPrefix(s.rest, "~") {
			s.unexpected()
		}
	default:
		p.steps = append(p.steps, member(first))
	}
	for {
		switch {
		case s.take(".length()"):
			p.aim = showLength
			return p
		case s.take("~"):
			p.aim = showName
			return p
		}
		deep := s.take("..")
		dotted := deep || s.take(".")
		var next step
		if s.take("[") {
			next = s.selector()
		} else if !dotted {
			return p
		} else if name := s.run(isJSONNameRune); name != "" {
			next = member(name)
		} else if deep || s.rest != "" {
			s.unexpected()
			return p
		} else {
			return p
		}
		next.deep = deep
		p.steps = append(p.steps, next)
	}
}

func member(name string) step {
	if name == "*" {
		return step{anyName: true, several: true}
	}
	return step{name: name}
}

// selector reads what stands in brackets.
func (s *scanner) selector() step {
	defer s.expect("]")
	if name, ok := s.quoted(); ok {
		return step{name: name}
	}
	if s.take("*") {
		return member("*")
	}
	before := s.rest
	var next step
	if s.take("?") {
		next = member("*")
		next.conditions = []condition{s.condition()}
	} else {
		next = s.positions()
	}
	next.spelling = strings.TrimSuffix(before, s.rest)
	return next
}

// positions reads [2], [-1], [0,3] or [1:5].
func (s *scanner) positions() step {
	var c condition
	resolve := func(index, size int) int {
		if index < 0 {
			return size + index
		}
		return index
	}
	first, given := s.integer()
	indexes := []int{first}
	if s.take(":") {
		stop, bounded := s.integer()
		if !bounded {
			stop = math.MaxInt
		}
		indexes = append(indexes, stop)
		c.holds = func(f focus) bool { return f.nth > resolve(first, f.size) && f.nth <= resolve(stop, f.size) }
	} else {
		for given && s.take(",") {
			var index int
			index, given = s.integer()
			indexes = append(indexes, index)
		}
		if !given {
			s.unexpected()
		}
		c.holds = func(f focus) bool {
			return slices.Contains(indexes, f.nth-1) || slices.Contains(indexes, f.nth-1-f.size)
		}
	}
	if slices.Min(indexes) < 0 {
		c.needs = needsSiblings
	}
	return step{target: toItem, conditions: []condition{c}, several: len(indexes) > 1}
}

// MemberPath gives the JSONPath of a member of what base leads to.
func MemberPath(base, name string) string {
	if name == "" || strings.ContainsAny(name, `*$@\`) || strings.TrimLeftFunc(name, isJSONNameRune) != "" {
		return base + "['" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(name) + "']"
	}
	if base == "" {
		return name
	}
	return base + "." + name
}
