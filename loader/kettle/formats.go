package kettle

import (
	"github.com/ladle-etl/ladle/loader/job"
)

// Formats read Kettle's files, by extension.
func (h Home) Formats() map[string]func(job.File) (job.Parsed, error) {
	return map[string]func(job.File) (job.Parsed, error){
		".ktr": func(file job.File) (parsed job.Parsed, err error) {
			parsed.Pipeline, err = h.transformation(file.Name, file.Text)
			return parsed, err
		},
		".kjb": func(file job.File) (parsed job.Parsed, err error) {
			parsed.Job, err = h.job(file.Name, file.Text)
			return parsed, err
		},
	}
}
