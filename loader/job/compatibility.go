package job

import (
	"maps"
	"strconv"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

// This file holds what `compatibility: kettle` changes in a job's variables. For its order, see branches.go.

const (
	rowPrefix      = "row."
	argumentPrefix = "argument_"
	// MaxArguments is how many positional arguments Kettle has.
	MaxArguments = 10
)

// withRow gives the first row's fields as row.NAME and row.1, so that they hide no variable.
func (v values) withRow(rows *Rows) values {
	changed := maps.Clone(v)
	changed.drop(rowPrefix)
	if rows == nil || len(rows.Values) == 0 {
		return changed
	}
	for i := range MaxArguments {
		changed[rowPrefix+strconv.Itoa(i+1)] = nil
	}
	for i, field := range rows.Fields {
		value := kettleText(rows.Values[0][i], field)
		changed[rowPrefix+strconv.Itoa(i+1)], changed[rowPrefix+strings.ToLower(field.Name)] = value, value
	}
	return changed
}

func (v values) drop(prefix string) {
	maps.DeleteFunc(v, func(name string, _ any) bool { return strings.HasPrefix(name, prefix) })
}

// handLikeKettle lets a task's arguments replace all of the job's, and a blank parameter replace nothing.
func (v values) handLikeKettle(params loader.Pairs) {
	for _, param := range params {
		if param.Key == argumentPrefix+"1" {
			v.drop(argumentPrefix)
		}
	}
	for _, param := range params {
		if _, set := v.lookup(param.Key); !set || param.Value != "" {
			v[strings.ToLower(param.Key)] = param.Value
		}
	}
}

// orUnset makes a variable that is not set NULL, and one that is blank the empty text.
func orUnset(param func(string) (any, error)) func(string) (any, error) {
	return func(name string) (any, error) {
		value, err := param(name)
		if err == nil && value == nil {
			return "", nil
		}
		return value, nil
	}
}

// kettleText spells a value as Kettle does for a field without a mask.
func kettleText(value any, field loader.Field) any {
	switch value := value.(type) {
	case bool:
		return map[bool]string{true: "Y", false: "N"}[value]
	case string:
		if kind := field.Type.Kind; kind == loader.Date || kind == loader.Timestamp {
			const midnight = "0000/00/00 00:00:00.000"
			return strings.ReplaceAll(value, "-", "/") + midnight[min(len(value), len(midnight)):]
		}
	}
	return value
}
