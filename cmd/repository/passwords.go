package repository

import (
	"bytes"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ladle-etl/ladle/loader"
)

// Narrower than job.IsSecret, since a mistake here is a refusal: pass_mark and token_count are no secrets.
const secretName = `(?:password|passwd|passphrase|pwd|[_.-]pass|secret|token|(?:api|access|private|secret)[_.-]?key|authorization)`

var (
	secretKey = regexp.MustCompile(`(?i)` + secretName + `$`)
	// The mappings whose keys name values. In any other they name fields, and a table may have a column called password.
	holdsValues = []string{"params", "env", "headers", "query", "json", "set", "set_variables", "variables", "values", "mail", "tasks"}
	// The group of each is the password.
	passwordsInText = []*regexp.Regexp{
		regexp.MustCompile(`://[^\s/:@"']*:([^\s/@]+)@`),
		regexp.MustCompile(`(?i)oracle://[^\s/:@"']*/([^\s/@]+)@`),
		regexp.MustCompile(`(?i)(?:jdbc:oracle:\w+:|\b(?:sqlplus|sqlldr|expdp|impdp)(?: +-\w+)* +(?:userid=)?["']?|\bconnect +)\w+/([^\s/@]+)`),
		regexp.MustCompile(`(?i)[?&;]\w*` + secretName + `=([^\s&;"'<]+)`),
		regexp.MustCompile(`(?i)(?:--[\w-]*|\bpg|\b\w+_)` + secretName + `=["']?([^\s"']+)`),
		regexp.MustCompile(`(?i)\bidentified +by +["']?([^\s"';]+)`),
		regexp.MustCompile(`(?i)\b(?:user|role)\b[^;\n]*\bpassword +'([^']+)'`),
		regexp.MustCompile(`(?i)https://(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|[\w.-]+\.webhook\.office\.com)/([^\s"']+)`),
		// Kettle's "Encrypted" passwords can be read by anyone.
		regexp.MustCompile(`(?i)<\w*(?:password|passphrase|keyfilepass)>([^<]*)</`),
		regexp.MustCompile(`(?i)<name>[^<]*` + secretName + `</name>\s*<default_value>([^<]*)</`),
	}
	variable = regexp.MustCompile(`\$\{|\$&#x7b;|%%|^[$:&]\w+$|^%\w+%$|^\s*(Encrypted)?\s*$`)
)

// refusePasswords names the lines that hold a password, and never the password.
func refusePasswords(name string, text []byte) error {
	lines := map[int]bool{}
	if strings.HasPrefix(extension(name), ".y") {
		form, err := loader.ParseForm(name, text)
		if err != nil {
			return err
		}
		findPasswords(form.Root, "", lines)
	}
	const mostFound = 20
	found := 0
	plain := bytes.ReplaceAll(text, []byte{0}, nil) // the ASCII of UTF-16
	for _, pattern := range passwordsInText {
		for _, match := range pattern.FindAllSubmatchIndex(plain, -1) {
			if found < mostFound && !variable.Match(plain[match[2]:match[3]]) {
				found++
				lines[1+bytes.Count(plain[:match[2]], []byte("\n"))] = true
			}
		}
	}
	var faults []error
	for _, line := range slices.Sorted(maps.Keys(lines)) {
		faults = append(faults, loader.Invalidf("this looks like a password, which all who use the repository could read").
			Hintf("Write ${NAME} in its place, and set NAME in the environment or in ladle.yaml.").At(loader.Place{File: name, Line: int64(line)}))
	}
	return errors.Join(faults...)
}

func findPasswords(node *yaml.Node, under string, lines map[int]bool) {
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode {
			findPasswords(child, under, lines)
		} else if i%2 == 1 {
			name, value := node.Content[i-1].Value, child
			if value.Alias != nil {
				value = value.Alias
			}
			literal := value.Kind == yaml.ScalarNode && value.Tag != "!!null" && value.Tag != "!!bool" && !variable.MatchString(value.Value)
			if literal && secretKey.MatchString(name) && (slices.Contains(holdsValues, under) || under == "<<") {
				lines[value.Line] = true
			}
			findPasswords(child, name, lines)
		}
	}
}
