package loader

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// FoldersAbove lists the folder of a file and all that hold it, the nearest first.
func FoldersAbove(file string) (folders []string) {
	dir, _ := filepath.Abs(file)
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}

// IsKettleFile reports whether a name is that of a transformation or a job.
func IsKettleFile(name string) bool {
	extension := filepath.Ext(name)
	return strings.EqualFold(extension, ".ktr") || strings.EqualFold(extension, ".kjb")
}

// FindMoved looks around the file from for one that it names by its path on another machine.
// It gives the folder there and the folder here under which most of that path is the same.
func FindMoved(from, written string) (moved Pair, found bool) {
	parts, folders := strings.Split(PlainPath(written), "/"), FoldersAbove(from)
	for i := 1; i < len(parts); i++ {
		for _, folder := range folders {
			if info, err := os.Stat(filepath.Join(folder, path.Join(parts[i:]...))); err == nil && !info.IsDir() {
				// Folders that also hold the file from need not be mapped.
				for ; slices.Contains(folders, filepath.Join(folder, parts[i])); i++ {
					folder = filepath.Join(folder, parts[i])
				}
				return Pair{Key: strings.Join(parts[:i], "/"), Value: folder}, true
			}
		}
	}
	return Pair{}, false
}

// foreignPath deals with a path in a Kettle file that cannot be one of this machine.
func (v *variables) foreignPath(written string) (string, error) {
	moved, found := Pair{Key: path.Dir(written), Value: "FOLDER"}, false
	if IsKettleFile(written) {
		if pair, there := FindMoved(v.origin.file, written); there {
			moved, found = pair, true
		}
	}
	flag := "--map-path '" + moved.Key + "=" + moved.Value + "'"
	switch {
	case v.assume != nil && found:
		v.assume("a run needs " + flag)
		return filepath.FromSlash(moved.Value + written[len(moved.Key):]), nil
	case v.assume != nil && (!IsKettleFile(written) || v.origin.name == ""): // a job is checked without a file that it lacks
		v.assume("a run needs " + flag)
		return "/" + written, nil
	case IsKettleFile(written):
		return "", Invalidf("there is no file %s", written).Hintf("Say where its folder is on this machine: %s.", flag)
	}
	return "", Invalidf("%s is a path of a Windows machine", written).Hintf("Say where its folder is on this machine: %s.", flag)
}
