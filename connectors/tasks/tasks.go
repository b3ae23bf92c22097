// Package tasks holds the tasks of a job that touch the outside: SQL, programs, mail, webhooks and files.
package tasks

import "github.com/ladle-etl/ladle/loader/job"

// The categories of task.
const (
	RunCategory    = "Run"
	notifyCategory = job.NotifyCategory
	filesCategory  = "Files"
)

// Specs describes the tasks.
func Specs() []*job.Spec {
	return []*job.Spec{
		sqlSpec(), connectSpec(), scriptSpec(), shellSpec(), mailSpec(), webhookSpec(),
		fileExistsSpec(), waitForFileSpec(), createFileSpec(), createFolderSpec(), deleteSpec(),
		copySpec(), moveSpec(), zipSpec(), unzipSpec(),
	}
}
