package kettle_test

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/ladle-etl/ladle/cmd/catalog"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

// TestCorpusPassesOffline checks real projects, each a folder in LADLE_KETTLE_CORPUS, and runs none.
// LADLE_KETTLE_SHOW is a regular expression for the refusals to print in full.
func TestCorpusPassesOffline(t *testing.T) {
	corpus := os.Getenv("LADLE_KETTLE_CORPUS")
	if corpus == "" {
		t.Skip("skipping: LADLE_KETTLE_CORPUS names no folder of Kettle projects")
	}
	projects, err := os.ReadDir(corpus)
	must(t, err)
	projects = slices.DeleteFunc(projects, func(project fs.DirEntry) bool { return !project.IsDir() })
	filesRefused, average := map[string]int{}, 0.0
	for _, project := range projects {
		var files, passed float64
		must(t, filepath.WalkDir(filepath.Join(corpus, project.Name()), func(path string, _ fs.DirEntry, err error) error {
			if err == nil && loader.IsKettleFile(path) {
				reasons := refusals(t, path)
				for _, reason := range reasons {
					filesRefused[reason]++
				}
				if files++; len(reasons) == 0 {
					passed++
				}
			}
			return err
		}))
		share := 100 * passed / max(files, 1)
		average += share / float64(len(projects))
		t.Logf("%5.1f%% of %3.0f  %s", share, files, project.Name())
	}
	commonest := slices.SortedFunc(maps.Keys(filesRefused), func(a, b string) int {
		return cmp.Or(filesRefused[b]-filesRefused[a], cmp.Compare(a, b))
	})
	for _, reason := range commonest[:min(len(commonest), 60)] {
		t.Logf("%4d files  %s", filesRefused[reason], reason)
	}
	if t.Logf("%.1f%% on average", average); average < 90 {
		t.Error("less than 90% pass")
	}
}

var particulars = regexp.MustCompile(`"(\\.|[^"\\])*"|\S*[/\\]\S*\.k(tr|jb)`)

// refusals gives the kinds of fault that `ladle check --offline` finds in a file.
func refusals(t *testing.T, path string) (reasons []string) {
	defer func() {
		if crash := recover(); crash != nil {
			t.Errorf("%s: crash: %v", path, crash)
			reasons = []string{"a crash"}
		}
	}()
	tasks := catalog.Tasks()
	file, err := job.Disk{}.Fetch(t.Context(), job.File{}, path)
	must(t, err)
	parsed, err := tasks.Parse(file)
	if err == nil {
		setup := loader.Setup{Registry: catalog.Registry(), ReadDocument: tasks.ReadPipeline}
		err = job.Vet(t.Context(), parsed, job.Settings{Registry: tasks, Source: job.Disk{}, Setup: setup})
	}
	shown := regexp.MustCompile(cmp.Or(os.Getenv("LADLE_KETTLE_SHOW"), "^$"))
	for _, fault := range loader.Errors(err) {
		if shown.MatchString(fault.Summary()) {
			t.Log(fault.Summary())
		}
		reasons = append(reasons, particulars.ReplaceAllString(fault.Message, "…"))
	}
	return slices.Compact(slices.Sorted(slices.Values(reasons)))
}
