package repository

import (
	"bytes"
	"path"
	"path/filepath"
	"strings"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

// calls gives the names of the files that one calls, as far as no variable decides them.
func (r Repository) calls(name string, text []byte) (names []string) {
	if extension(name) == ".sql" {
		return nil
	}
	add := func(settings []loader.Setting, option string) {
		for _, setting := range settings {
			if written, _ := setting.Value.(string); setting.Name == option && written != "" && !strings.Contains(written, "${") && !filepath.IsAbs(written) {
				names = append(names, beside(name, written))
			}
		}
	}
	parsed, _ := r.Tasks.Parse(job.File{Name: name, Text: text}) // one that cannot be read calls nothing
	if parsed.Job != nil {
		for _, task := range parsed.Job.Tasks {
			if task.Kind == "run" || task.Kind == "sql" {
				add(task.Settings, "file")
			}
		}
	} else if parsed.Pipeline != nil {
		for _, step := range parsed.Pipeline.Steps {
			if step.Kind == loader.CallKind {
				add(step.Settings, "path")
			}
		}
	}
	return names
}

// beside gives the name that a relative path means in a file.
func beside(from, written string) string {
	return path.Join(path.Dir(filepath.ToSlash(from)), filepath.ToSlash(written))
}

// isOtherYAML tells another program's file, which a push of its folder leaves alone.
func isOtherYAML(name string, text []byte) bool {
	if !strings.HasPrefix(extension(name), ".y") {
		return false
	}
	form, err := loader.ParseForm(name, text)
	if err != nil { // a pipeline with a slip must not be left out unnoticed
		return !bytes.Contains(text, []byte("steps:")) && !bytes.Contains(text, []byte("tasks:"))
	}
	for key := range form.Entries(form.Root, name) {
		if key.Value == "steps" || key.Value == "tasks" {
			return false
		}
	}
	return true
}
