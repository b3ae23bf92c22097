package loader

import (
	"errors"
	"strings"
)

// CheckNames refuses names that could not be told apart, and too many.
func (o *Options) CheckNames(option string, names []string) error {
	if len(names) > MaxFields {
		return o.Invalidf(option, "a row may have at most %d fields", MaxFields)
	}
	var faults []error
	seen := map[string]bool{}
	for _, name := range names {
		if key := strings.ToLower(name); strings.TrimSpace(name) == "" {
			faults = append(faults, o.Invalidf(option, "%s has an empty name", option))
		} else if seen[key] {
			faults = append(faults, o.Invalidf(option, "%s gives the name %s twice", option, Show(name)))
		} else {
			seen[key] = true
		}
	}
	return errors.Join(faults...)
}

// RenameRepeats gives fields the names of UniqueNames.
func RenameRepeats(fields []Field) {
	for i, name := range UniqueNames(FieldNames(fields)) {
		fields[i].Name = name
	}
}
