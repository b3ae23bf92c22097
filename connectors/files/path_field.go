package files

import (
	"context"

	"github.com/ladle-etl/ladle/loader"
)

// checkFrom makes sure that a step has an input just if it takes its paths from one.
func checkFrom(options *loader.Options, scope *loader.Scope) error {
	switch named, fed := options.Has("path_field"), len(scope.Inputs()) > 0; {
	case named && !fed:
		return options.Invalidf("path_field", "path_field needs rows to take the paths from").Hintf("Say `from:` with the name of the step that gives them.")
	case fed && !named:
		return loader.Invalidf("the step is a source, and takes `from` only with the option path_field")
	case fed:
		_, err := scope.Input().Find("path_field", options.Text("path_field"))
		return err
	}
	return nil
}

// pathsOfInput reads the step's input to its end, and gives the values of path_field.
func pathsOfInput(ctx context.Context, options *loader.Options, scope *loader.Scope) ([]string, error) {
	column, err := scope.Input().Find("path_field", options.Text("path_field"))
	if err != nil {
		return nil, err
	}
	var paths []string
	for batch, err := range scope.Input().Batches(ctx) {
		if err != nil {
			return nil, err
		}
		for row := range batch.Len() {
			switch path, _ := batch.Columns[column[0]].At(row); {
			case len(path) > 0:
				local, err := options.LocalPath(string(path))
				if err != nil {
					return nil, err
				}
				paths = append(paths, local)
			case !options.Bool("optional"):
				return nil, loader.Errorf("field %s holds no path", options.Text("path_field")).At(batch.Place(row)).
					Hintf("Filter such rows out, or set the option optional.")
			}
		}
	}
	return paths, nil
}
