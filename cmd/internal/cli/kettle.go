package cli

import (
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/ladle-etl/ladle/configs"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/kettle"
)

func (a *app) kettleHome() kettle.Home {
	return kettle.Home{LookupEnv: func(name string) (string, bool) { return configs.LookupEnv(a.process.Env, name) }}
}

// mapsPaths gives a command the flag --map-path.
func (a *app) mapsPaths(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringArrayVar(&a.mappedPaths, "map-path", nil, "Replace a folder in the file's paths, as `FROM=TO`: 'C:\\etl=/srv/etl'. Repeatable.")
	return cmd
}

func (a *app) pathMap() (paths loader.PathMap, err error) {
	for _, given := range a.mappedPaths {
		from, to, _ := strings.Cut(given, "=")
		if from == "" || to == "" {
			return nil, loader.Invalidf("--map-path takes FROM=TO").Hintf(`Write it as --map-path 'C:\etl=/srv/etl'.`)
		}
		if to, err = filepath.Abs(to); err != nil {
			return nil, err
		}
		paths = append(paths, loader.Pair{Key: from, Value: to})
	}
	return paths, nil
}

// kettleVariables reads kettle.properties once a file asks for a variable.
func (a *app) kettleVariables() func(string) (string, bool) {
	read := sync.OnceValue(func() map[string]string {
		variables, err := a.kettleHome().Variables()
		if err != nil {
			a.log().Warn("the variables of Kettle are left out: " + strings.ReplaceAll(err.Error(), "\n", ". "))
		}
		return variables
	})
	return func(name string) (string, bool) {
		if value, found := read()[name]; found || a.launch == nil {
			return value, found
		}
		value, found := a.launch.variables[name]
		return value, found
	}
}
