package loader

import (
	"errors"
	"slices"
)

// Kettle's settings for a whole installation that change results: switches, and default masks.
var (
	kettleSwitches = []string{
		"KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL", "KETTLE_DO_NOT_NORMALIZE_NULL_STRING_TO_EMPTY", "KETTLE_DO_NOT_NORMALIZE_SPACES_ONLY_STRING_TO_EMPTY",
		"KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO", "KETTLE_AGGREGATION_MIN_NULL_IS_VALUED", "KETTLE_FILTER_TREAT_NULLS_AS_NOT_ZERO",
		"KETTLE_COMPATIBILITY_MERGE_ROWS_USE_REFERENCE_STREAM_WHEN_IDENTICAL", "KETTLE_COMPATIBILITY_MEMORY_GROUP_BY_SUM_AVERAGE_RETURN_NUMBER_TYPE",
		"KETTLE_COMPATIBILITY_TEXT_FILE_OUTPUT_APPEND_NO_HEADER",
	}
	kettleMasks = []string{
		"KETTLE_DEFAULT_INTEGER_FORMAT", "KETTLE_DEFAULT_NUMBER_FORMAT", "KETTLE_DEFAULT_BIGNUMBER_FORMAT",
		"KETTLE_DEFAULT_DATE_FORMAT", "KETTLE_DEFAULT_TIMESTAMP_FORMAT",
	}
)

// refuseKettleSwitches stops a Kettle file from running under a setting that Ladle would ignore.
func (v *variables) refuseKettleSwitches() error {
	if !v.origin.Kettle || v.caller != nil && v.caller.origin.Kettle {
		return nil
	}
	var faults []error
	for i, name := range slices.Concat(kettleSwitches, kettleMasks) {
		value, _ := v.kettleVariable(name)
		text, _ := value.(string)
		if on, _ := ParseSwitch(text); on || i >= len(kettleSwitches) && text != "" {
			faults = append(faults, Invalidf("%s is %s, which changes Kettle's results and is not supported", name, Show(text)).
				Hintf("Take it out of kettle.properties or the environment, if the file does not need it.").At(Place{File: v.origin.file}))
		}
	}
	return errors.Join(faults...)
}
