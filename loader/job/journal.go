package job

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/ladle-etl/ladle/loader"
)

// Journal keeps the progress of a run, and gives it back so that the run can be resumed.
// One value serves one run, which calls Last if it resumes, then Begin, Append any number of
// times and End, never two at once, and all while it holds the job's lock. A dry run calls only Last.
//
// What a method has accepted must outlive a killed process. Only Last's error stops a run.
type Journal interface {
	// Last gives the newest run of the job that has this File.ID, or nil if there is none.
	Last(ctx context.Context, id string) (*Record, error)
	// Begin stores a new run, together with the entries that it takes over, or nothing.
	Begin(ctx context.Context, record Record) error
	// Append adds entries to the run. Those of a call that failed come again with the next.
	Append(ctx context.Context, entries []Entry) error
	// End stores how the run ended.
	End(ctx context.Context, report *Report) error
}

// Record is a run as a journal holds it. It has no secrets, and JSON keeps all of it.
type Record struct {
	ID      string            `json:"id"`
	Job     string            `json:"job"`
	Clock   time.Time         `json:"clock"`
	AsOf    *loader.Moment    `json:"as_of,omitempty"`
	Params  map[string]string `json:"params,omitempty"`
	Secrets []string          `json:"secrets,omitempty"` // the names of the parameters that are left out
	Resumed bool              `json:"resumed,omitempty"`
	Status  loader.Status     `json:"status,omitempty"`  // of the report that End got; empty for a run that was killed
	Entries []Entry           `json:"entries,omitempty"` // in order: for each key, the last one counts
}

// Entry is where one run of a task stands.
type Entry struct {
	Key    string `json:"key"`
	Task   string `json:"task"` // as in TaskReport.Name
	Kind   string `json:"kind"`
	Status Status `json:"status"`
	// Unsure says that some or all of its changes may stand although it is not done.
	Unsure     bool `json:"unsure,omitempty"`
	Repeatable bool `json:"repeatable,omitempty"`
	// Replay says that a resumed run takes it again although it is done: it ran a job, or changed nothing and gave secrets.
	Replay    bool       `json:"replay,omitempty"`
	Variables []Variable `json:"variables,omitempty"`
	Rows      *Rows      `json:"rows,omitempty"`
	// Report is set once the task has ended. Resuming does not need it.
	Report *TaskReport `json:"report,omitempty"`
}

// UnmarshalJSON keeps whole numbers whole.
func (e *Entry) UnmarshalJSON(text []byte) error {
	type plain Entry
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode((*plain)(e))
	restore := func(value *any) {
		if number, is := (*value).(json.Number); is && err == nil {
			*value, err = number.Int64()
		}
	}
	for i := range e.Variables {
		restore(&e.Variables[i].Value)
	}
	if e.Rows != nil {
		for _, row := range e.Rows.Values {
			for i := range row {
				restore(&row[i])
			}
		}
	}
	return err
}

// MemoryJournal is a Journal that lasts as long as its process, and serves runs that follow each other.
type MemoryJournal struct {
	mu   sync.Mutex
	runs []Record
}

// Last implements Journal.
func (j *MemoryJournal) Last(_ context.Context, id string) (*Record, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, record := range slices.Backward(j.runs) {
		if record.ID == id {
			record.Entries = slices.Clone(record.Entries)
			return &record, nil
		}
	}
	return nil, nil
}

// Begin implements Journal.
func (j *MemoryJournal) Begin(_ context.Context, record Record) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.runs = append(j.runs, record)
	return nil
}

// Append implements Journal.
func (j *MemoryJournal) Append(_ context.Context, entries []Entry) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	last := &j.runs[len(j.runs)-1]
	last.Entries = append(last.Entries, entries...)
	return nil
}

// End implements Journal.
func (j *MemoryJournal) End(_ context.Context, report *Report) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.runs[len(j.runs)-1].Status = report.Status
	return nil
}
