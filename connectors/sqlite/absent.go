package sqlite

import (
	"errors"
	"io/fs"
	"os"

	"github.com/ladle-etl/ladle/loader"
)

// IsAbsent implements connectors.FileKeeper.
func (Dialect) IsAbsent(profile loader.Profile) bool {
	path, err := filePath(profile)
	if err == nil {
		_, err = os.Stat(path)
	}
	return errors.Is(err, fs.ErrNotExist)
}
