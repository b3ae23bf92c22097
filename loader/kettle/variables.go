package kettle

import (
	"regexp"
	"strings"
)

var windowsVariable = regexp.MustCompile(`%%([\w.-]+)%%`)

// withVariables respells text in which Kettle replaces variables.
func withVariables(text string) string { return windowsVariable.ReplaceAllString(text, "$${$1}") }

// literally respells text in which Kettle replaces none.
func literally(text string) string { return strings.ReplaceAll(text, "${", "$${") }
