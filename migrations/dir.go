package migrations

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/ladle-etl/ladle/connectors"
)

// ReadDir reads the migrations in a folder.
func ReadDir(dir string) (files []File, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".sql") && !strings.HasPrefix(name, ".") && !entry.IsDir() {
			file := File{Path: filepath.Join(dir, name)}
			if file.Text, err = connectors.ReadScript(file.Path); err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, err
}
