package cli

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

// launchFlags are the command line of Pan or Kitchen.
type launchFlags struct {
	values    map[string]string // by the flag's name in lower case
	params    loader.Pairs
	arguments []string
	own       []string // Ladle's own flags, for the command run
}

var (
	kettleFlag = regexp.MustCompile(`(?s)^(?:--?|/)([A-Za-z]+)(?:([=:])(.*))?$`)

	kettleValues = []string{
		"file", "level", "logfile", "log", "param", "rep", "user", "pass", "dir", "trans", "job",
		"maxloglines", "maxlogtimeout", "initialdir", "custom",
	}
	kettleSwitches = []string{"listparam", "norep", "version", "safemode", "metrics", "trustuser", "help"}
	// These ask about a repository, or run the file elsewhere.
	kettleOthers = []string{"listdir", "listtrans", "listjobs", "listrep", "exprep", "export", "jarfile", "zip", "runconfig", "stepname", "copynum"}

	ownValues   = []string{"--connection", "--map-path", "--as-of", "--metrics-file", "--redo", "--skip"}
	ownSwitches = []string{"--dry-run", "--show-sql", "--resume"}
)

func readLaunchFlags(args []string) (launchFlags, error) {
	flags := launchFlags{values: map[string]string{}}
	for i := 0; i < len(args); i++ {
		arg, name, value := args[i], "", ""
		part := kettleFlag.FindStringSubmatch(arg)
		if part != nil {
			name, value = strings.ToLower(part[1]), part[3]
		}
		switch own, _, joined := strings.Cut(arg, "="); {
		case slices.Contains(ownValues, own) && !joined && i+1 < len(args):
			flags.own, i = append(flags.own, arg, args[i+1]), i+1
		case slices.Contains(ownValues, own) || slices.Contains(ownSwitches, own):
			flags.own = append(flags.own, arg)
		case slices.Contains(kettleSwitches, name):
			flags.values[name] = strconv.FormatBool(!strings.EqualFold(value, "N"))
		case slices.Contains(kettleValues, name):
			if part[2] == "" && i+1 < len(args) {
				value, i = args[i+1], i+1
			}
			if err := flags.set(name, value); err != nil {
				return flags, err
			}
		case slices.Contains(kettleOthers, name):
			return flags, loader.Invalidf("-%s is not supported", name).Hintf("Export the repository's files from Spoon, and name one with -file.")
		case strings.HasPrefix(arg, "--"):
			return flags, loader.Invalidf("there is no flag %s", loader.Show(own))
		default:
			flags.arguments = append(flags.arguments, arg)
		}
	}
	return flags, nil
}

func (f *launchFlags) set(name, value string) error {
	// A script for Windows leaves the quotes in.
	unquoted := func(text string) string {
		if len(text) > 1 && text[0] == text[len(text)-1] && strings.ContainsAny(text[:1], `"'`) {
			return text[1 : len(text)-1]
		}
		return text
	}
	if value = unquoted(value); name != "param" {
		f.values[name] = value
		return nil
	}
	key, text, found := strings.Cut(value, "=")
	if !found || key == "" {
		return loader.Invalidf("-param takes NAME=VALUE").Hintf("Write it as -param:country=DK.")
	}
	f.params = append(f.params, loader.Pair{Key: strings.TrimSpace(key), Value: text})
	return nil
}

func (f *launchFlags) on(name string) bool { return f.values[name] == "true" }
