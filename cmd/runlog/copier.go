package runlog

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/ladle-etl/ladle/connectors"
	"github.com/ladle-etl/ladle/loader"
)

// copier takes a run to the database, on a goroutine and a connection of its own.
type copier struct {
	*Recorder
	cancel      context.CancelFunc
	wake        chan struct{}
	ended, done chan struct{}

	// Under the recorder's lock:
	edited bool          // the database lacks more than entries
	next   chan struct{} // closed after the next attempt to start
	fault  error         // why the database lags; nil if it keeps up
	stored bool          // it has the run's end
}

var errSilent = errors.New("its database does not answer")

func newCopier(r *Recorder) *copier {
	ctx, cancel := context.WithCancel(context.Background())
	c := &copier{
		Recorder: r, cancel: cancel, wake: make(chan struct{}, 1),
		ended: make(chan struct{}), done: make(chan struct{}), next: make(chan struct{}),
	}
	go c.work(ctx)
	return c
}

// changed is called under the recorder's lock.
func (c *copier) changed(edited bool) {
	c.edited = c.edited || edited
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *copier) work(ctx context.Context) {
	defer close(c.done)
	var db *store
	if c.log.isFile {
		<-c.ended
	} else {
		db = c.follow(ctx)
	}
	// A connection that has been idle may be gone, so it does not get the last word.
	if db != nil {
		db = c.copy(ctx, db)
	}
	if db == nil {
		db = c.copy(ctx, nil)
	}
	if db != nil {
		defer db.close()
		if err := c.tidy(ctx, db); err != nil && ctx.Err() == nil {
			c.warnings.Debug("tidying the run log", "error", err)
		}
	}
}

// follow keeps the database up to date until the run ends. After a failure it tries once a heartbeat.
func (c *copier) follow(ctx context.Context) (db *store) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for wake := c.wake; ; {
		select {
		case <-c.ended:
			return db
		case <-ticker.C:
		case <-wake:
		}
		if db, wake = c.copy(ctx, db), c.wake; db == nil {
			wake = nil
		}
	}
}

// copy makes one attempt, and gives the connection if it has served.
func (c *copier) copy(ctx context.Context, db *store) *store {
	var err error
	if db == nil {
		db, err = c.log.open(ctx, false)
	}
	c.mu.Lock()
	now, edited, attempt, stored := c.state, c.edited, c.next, c.stored
	c.edited, c.next = false, make(chan struct{})
	c.mu.Unlock()
	defer close(attempt)
	if now.Run.Status == Running {
		now.Run.Seconds = time.Since(now.Run.Started).Seconds()
	}
	if err == nil && !stored {
		if err = db.save(ctx, &now, edited); err != nil {
			db.close()
			db = nil
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fault, c.edited, c.stored = err, c.edited || err != nil, stored || err == nil && now.Run.Status != Running
	return db
}

// await gives a server that has kept up so far a moment to store what has changed.
func (c *copier) await() {
	c.mu.Lock()
	attempt, lagging := c.next, c.fault != nil
	c.changed(false)
	c.mu.Unlock()
	if c.log.isFile || lagging {
		return
	}
	select {
	case <-attempt:
	case <-time.After(c.log.settings.Patience / 3):
		c.mu.Lock()
		defer c.mu.Unlock()
		c.fault = errSilent
	}
}

// finish leaves the draft for a later run unless the database has taken it in time.
func (c *copier) finish() {
	close(c.ended)
	select {
	case <-c.done:
	case <-time.After(c.log.settings.Patience):
	}
	c.cancel()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.draft != nil {
		c.draft.close(c.stored)
	}
	if c.stored {
		return
	}
	if c.fault == nil {
		c.fault = errSilent
	}
	reason := loader.Errors(c.fault)[0].Message
	if file := c.log.file; !strings.Contains(reason, file) {
		reason += " (" + file + ")"
	}
	if c.draft == nil {
		c.warnings.Warn("this run is not in the run log: " + reason)
		return
	}
	if !c.log.isBusyFile(c.fault) {
		c.warnings.Warn("the run log is behind, and a later run will bring it up to date: " + reason)
	}
	names := c.log.drafts.names()
	for _, name := range names[:max(len(names)-mostDrafts, 0)] {
		if !c.log.drafts.held(name) {
			c.log.drafts.remove(name)
		}
	}
}

// mostDrafts bounds what gathers while the database stays away.
const mostDrafts = 2000

// isBusyFile reports a failure that nobody need hear of, since all who read the file see its drafts.
func (l *Log) isBusyFile(err error) bool {
	dialect, _, _ := l.settings.Dialects.Identify(l.profile) // New has done so
	return l.isFile && dialect.Explain(err).Fault == connectors.LockTimedOut
}

// tidy stores the drafts that other runs have left, and prunes.
func (c *copier) tidy(ctx context.Context, db *store) error {
	l, run := c.log, c.Run()
	var faults []error
	for _, name := range l.drafts.names() {
		if ctx.Err() != nil || l.drafts.held(name) {
			continue
		}
		var err error
		if left := l.drafts.read(name); left != nil {
			_ = left.recoverTasks(l.settings.Steps) // a draft holds only whole entries
			err = db.save(ctx, left, true)
		}
		if faults = append(faults, err); err == nil {
			l.drafts.remove(name)
		}
	}
	return errors.Join(append(faults, db.prune(ctx, run.Source, l.settings.KeepRuns, l.settings.KeepDays))...)
}
