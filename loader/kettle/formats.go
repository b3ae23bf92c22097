package kettle

import (
	"path/filepath"
	"strings"

	"github.com/ladle-etl/ladle/loader/job"
)

// Formats read Kettle's files, by extension.
func Formats() map[string]func(job.File) (job.Parsed, error) {
	return map[string]func(job.File) (job.Parsed, error){
		".ktr": func(file job.File) (parsed job.Parsed, err error) {
			parsed.Pipeline, err = Transformation(file.Name, file.Text)
			return parsed, err
		},
	}
}

// IsFile reports whether a name is that of a transformation or a job.
func IsFile(name string) bool {
	extension := filepath.Ext(name)
	return strings.EqualFold(extension, ".ktr") || strings.EqualFold(extension, ".kjb")
}
