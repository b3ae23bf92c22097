package tasks

import (
	"context"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

func connectSpec() *job.Spec {
	return &job.Spec{
		Spec: loader.Spec{
			Kind: "connect", Category: RunCategory, Summary: "Fail unless a database can be reached.",
			Example: "- connect: dw\n  retries: 5",
			Options: []loader.Option{connectors.ConnectionOption()},
		},
		Short: "connection",
		New: func(options *loader.Options) (job.Task, error) {
			return job.TaskFunc(func(ctx context.Context, scope *job.Scope) error {
				connection, err := scope.Connect(ctx, options.Text("connection"), true)
				if err != nil {
					return err
				}
				return connection.Close()
			}), nil
		},
	}
}
