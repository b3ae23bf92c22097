// Package reference makes of the steps' descriptions what people and editors look things up in.
package reference

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

// Category is the steps of one sort.
type Category struct {
	Name  string
	Steps []*loader.Spec
}

// ByCategory groups steps in the order in which rows meet them, and by name within a group.
func ByCategory(specs []*loader.Spec) []Category {
	categories := []Category{{Name: "Input"}, {Name: "Rows"}, {Name: "Combine"}, {Name: "Warehouse"}, {Name: "Output"}, {Name: "Flow"}}
	for _, spec := range slices.SortedFunc(slices.Values(specs), func(a, b *loader.Spec) int { return cmp.Compare(a.Kind, b.Kind) }) {
		at := slices.IndexFunc(categories, func(c Category) bool { return c.Name == spec.Category })
		if at < 0 {
			at, categories = len(categories), append(categories, Category{Name: spec.Category})
		}
		categories[at].Steps = append(categories[at].Steps, spec)
	}
	return slices.DeleteFunc(categories, func(c Category) bool { return len(c.Steps) == 0 })
}

// Search finds the steps that speak of a phrase, those named for it first.
func Search(specs []*loader.Spec, phrase string) (found []*loader.Spec) {
	sought := strings.ReplaceAll(loader.PlainName(phrase), "_", "")
	if sought == "" {
		return nil
	}
	for _, textsOf := range []func(*loader.Spec) []string{
		func(s *loader.Spec) []string { return append(OtherNames(s.Kind), s.Kind) },
		func(s *loader.Spec) []string { return []string{s.Summary, s.Category} },
		func(s *loader.Spec) []string {
			texts := []string{s.Help}
			for _, option := range s.Options {
				texts = append(texts, option.Name, option.Help, strings.Join(option.Choices, " "))
			}
			return texts
		},
	} {
		for _, spec := range specs {
			if !slices.Contains(found, spec) && slices.ContainsFunc(textsOf(spec), func(text string) bool { return startsAWord(text, sought) }) {
				found = append(found, spec)
			}
		}
	}
	return found
}

// startsAWord reports whether sought, which has no spaces, reads on from the start of a word of text.
func startsAWord(text, sought string) bool {
	words := strings.Split(loader.PlainName(text), "_")
	rest := strings.Join(words, "")
	for _, word := range words {
		if strings.HasPrefix(rest, sought) {
			return true
		}
		rest = rest[len(word):]
	}
	return false
}

// TypeOf says in a word or two what an option takes. Choices are put between the marks.
func TypeOf(option loader.Option, mark string) string {
	kind := string(option.Type)
	switch {
	case len(option.Choices) > 0:
		kind = mark + strings.Join(option.Choices, mark+", "+mark) + mark
	case option.Of != "" && option.Type == loader.MappingOption:
		kind += " to " + string(option.Of) + "s"
	case option.Of != "":
		kind += " of " + string(option.Of) + "s"
	}
	if option.Nullable {
		kind += " or null"
	}
	return kind
}
