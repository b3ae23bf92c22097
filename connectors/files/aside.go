package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"

	"github.com/ladle-etl/ladle/loader"
)

// aside is a hidden folder beside a file, in which its new content waits. Its lock tells
// a run that is at work from one that was killed, whose leftovers are removed.
type aside struct {
	dir   string
	lock  *flock.Flock
	made  []string // the folders that were missing, innermost first
	count int
	kept  bool // it holds the only copy of a committed run's file
}

const lockName = "lock"

func newAside(name, path string) (*aside, error) {
	a := &aside{dir: filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".ladle")}
	for dir := a.dir; isMissing(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		a.made = append(a.made, dir)
	}
	a.lock = flock.New(filepath.Join(a.dir, lockName), flock.SetPermissions(0o666))
	locked, err := false, os.MkdirAll(a.dir, 0o777)
	if err == nil {
		locked, err = a.lock.TryLock()
	}
	if err != nil {
		a.removeMade()
		return nil, unwritable(name, err).Hintf("Check that its folder may be written to.")
	}
	// The run that held the lock may have removed its file just now.
	if !locked || !a.holdsLock() {
		_ = a.lock.Close()
		return nil, loader.Errorf("another run is writing %s", name).Hintf("Wait for it to end.")
	}
	if err := a.clear(); err != nil {
		_ = a.lock.Close()
		return nil, unwritable(name, err).Hintf("Remove %s, which a stopped run left.", a.dir)
	}
	return a, nil
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (a *aside) holdsLock() bool {
	held, _ := a.lock.Stat()
	named, _ := os.Stat(a.lock.Path())
	return held != nil && named != nil && os.SameFile(held, named)
}

func (a *aside) clear() error {
	entries, err := os.ReadDir(a.dir)
	for _, entry := range entries {
		if err == nil && entry.Name() != lockName {
			err = os.Remove(filepath.Join(a.dir, entry.Name()))
		}
	}
	return err
}

// create begins a file with the permissions of the one that it will replace and, if asked, its content.
func (a *aside) create(part *placement, continued bool) (*os.File, error) {
	a.count++
	part.aside = filepath.Join(a.dir, strconv.Itoa(a.count)+".part")
	old, _ := os.Stat(part.path)
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	file, err := os.OpenFile(part.aside, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	if old != nil {
		_ = file.Chmod(mode) // undoes the umask, where the file system has modes
	}
	if continued {
		if err := copyInto(file, part.path); err != nil {
			_ = file.Close()
			return nil, err
		}
	}
	return file, nil
}

func copyInto(file *os.File, path string) error {
	old, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, old)
	return errors.Join(err, old.Close())
}

func (a *aside) place(part *placement) error {
	if err := os.Rename(part.aside, part.path); err != nil {
		a.kept = true
		return unwritable(part.name, errors.Unwrap(err)).Hintf("Its new content is in %s until the next run.", part.aside)
	}
	return nil
}

func (a *aside) remove() error {
	if a.kept {
		return a.lock.Close()
	}
	err := a.clear()
	removed := os.Remove(a.lock.Path()) == nil
	if err = errors.Join(err, a.lock.Close()); !removed { // Windows removes no file that is open
		_ = os.Remove(a.lock.Path())
	}
	_ = os.Remove(a.dir)
	a.removeMade()
	return err
}

// removeMade removes the folders that were made for the file, as far as they are empty.
func (a *aside) removeMade() {
	for _, dir := range a.made {
		_ = os.Remove(dir)
	}
}
