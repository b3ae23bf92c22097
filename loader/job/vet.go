package job

import (
	"context"

	"github.com/ladle-etl/ladle/loader"
)

// Vet reports the mistakes of a job or pipeline that show without its databases, data files and variables.
func Vet(ctx context.Context, parsed Parsed, settings Settings) error {
	told := map[string]bool{}
	settings = settings.withDefaults()
	settings.Setup.Assume = func(need string) {
		if !told[need] {
			told[need] = true
			settings.Run.Log.Warn(need)
		}
	}
	if parsed.Job == nil {
		return loader.Vet(parsed.Pipeline, settings.Setup)
	}
	c := &checker{Settings: settings, late: map[string]bool{}, used: map[string]bool{}, anyLate: true}
	start := firstValues(c.Run.Clock, c.Run.AsOf, c.Setup.Params).with(news(ending{status: Done}, nil)...)
	_ = c.job(ctx, parsed.Job, start, true) // only to learn which variables are set on the way
	c.checked = 0
	return c.job(ctx, parsed.Job, start, true)
}

// ReadPipeline reads a pipeline in any format. It is for loader.Setup.ReadDocument.
func (r *Registry) ReadPipeline(path string) (*loader.Document, error) {
	return r.FetchPipeline(context.Background(), Disk{}, path)
}
