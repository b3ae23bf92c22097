package kettle_test

import (
	"cmp"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/ladle-etl/ladle/cmd/catalog"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

// TestOddSettingsNeverCrash empties and garbles settings of real files, which bytes changed at random seldom reach.
func TestOddSettingsNeverCrash(t *testing.T) {
	setting := regexp.MustCompile(`>[^<>]*[^<>\s][^<>]*</`)
	odd := []string{"", "", "", " ", "Y", "N", "-7", "0", "1", "99999999999", "${X}", "a.b", "'", `"`, "(", `\`, "é\n"}
	random, tasks, steps := rand.New(rand.NewPCG(1, 2)), catalog.Tasks(), catalog.Registry()
	try := func(path string, text []byte) {
		defer func() {
			if crash := recover(); crash != nil {
				t.Errorf("%s: %v\n%s", path, crash, debug.Stack())
			}
		}()
		if parsed, err := tasks.Parse(job.File{Name: path, ID: path, Text: text}); err == nil {
			_ = job.Vet(t.Context(), parsed, job.Settings{Registry: tasks, Setup: loader.Setup{Registry: steps, ReadDocument: tasks.ReadPipeline}})
		}
	}
	must(t, filepath.WalkDir(cmp.Or(os.Getenv("LADLE_KETTLE_CORPUS"), "testdata"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !loader.IsKettleFile(path) {
			return err
		}
		text, err := os.ReadFile(path)
		for _, rarity := range []int{3, 10, 30, 100} {
			try(path, setting.ReplaceAllFunc(text, func(written []byte) []byte {
				if random.IntN(rarity) > 0 {
					return written
				}
				return slices.Concat([]byte(">"), []byte(odd[random.IntN(len(odd))]), []byte("</"))
			}))
		}
		return err
	}))
}
