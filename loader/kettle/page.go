package kettle

import (
	"slices"
	"strings"
)

// SupportedPage lists what is translated, as Markdown.
func SupportedPage() string {
	var steps, entries []string
	for _, known := range stepTypes() {
		steps = append(steps, "| "+known.title+" | `"+strings.Join(known.ids, "`, `")+"` |\n")
	}
	for _, known := range entryTypes() {
		entries = append(entries, "| "+known.title+" | `"+known.id+"` |\n")
	}
	table := func(heading string, rows []string) string {
		slices.SortFunc(rows, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
		return "\n## " + heading + "\n\n| In Spoon | In the file |\n|---|---|\n" + strings.Join(rows, "")
	}
	return table("Steps", steps) + table("Job entries", entries)
}
