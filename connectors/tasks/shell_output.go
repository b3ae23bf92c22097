package tasks

import (
	"bytes"
	"log/slog"
	"strings"

	"github.com/ladle-etl/ladle/loader/job"
)

const (
	longestLine = 4096
	lastLines   = 10
)

// outputLog logs what a program prints, a line at a time, and keeps the end of it.
type outputLog struct {
	log   *slog.Logger
	hider job.Hider
	line  []byte
	last  []string
}

func (o *outputLog) Write(text []byte) (int, error) {
	for part := range bytes.Lines(text) {
		o.line = append(o.line, part[:min(len(part), longestLine-len(o.line))]...)
		if part[len(part)-1] == '\n' {
			o.flush()
		}
	}
	return len(text), nil
}

func (o *outputLog) flush() {
	line := strings.ToValidUTF8(strings.TrimRight(o.hider.Text(string(o.line)), "\r\n"), "\uFFFD")
	if o.line = o.line[:0]; line != "" {
		o.log.Info(line)
		o.last = append(o.last[max(len(o.last)+1-lastLines, 0):], line)
	}
}

// close gives the last lines, for an error.
func (o *outputLog) close() string {
	if o.flush(); len(o.last) == 0 {
		return ""
	}
	return "Its output ended with:\n  " + strings.Join(o.last, "\n  ")
}
