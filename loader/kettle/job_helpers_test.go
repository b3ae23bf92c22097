package kettle_test

import (
	"fmt"
	"html"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ladle-etl/ladle/cmd/catalog"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

// entry spells an entry of a job, with its settings as tag, text, tag, text. Text that starts with < is XML.
func entry(name, kind string, settings ...string) string {
	return "<entry>" + entryTags(append([]string{"name", name, "type", kind}, settings...)...) + "</entry>"
}

func entryTags(settings ...string) (spelled string) {
	for i := 0; i < len(settings); i += 2 {
		text := settings[i+1]
		if !strings.HasPrefix(text, "<") {
			text = html.EscapeString(text)
		}
		spelled += fmt.Sprintf("<%s>%s</%[1]s>", settings[i], text)
	}
	return spelled
}

// says is an entry that logs its name, or else a message.
func says(name string, message ...string) string {
	return entry(name, "WRITE_TO_LOG", "logmessage", "said:"+append(message, name)[0], "loglevel", "Basic")
}

// failing is an entry called x that fails.
func failing() string {
	return entry("x", "DELETE_FILE", "filename", "absent", "fail_if_file_not_exists", "Y")
}

var spelledHop = regexp.MustCompile(`(\w+)([*>!])(\w+)`)

// kjb spells a job with a START called s. Its hops are as in "s*a a>b a!c": always, on success and on failure.
func kjb(hops string, entries ...string) string {
	var spelled string
	for _, hop := range spelledHop.FindAllStringSubmatch(hops, -1) {
		yes := map[bool]string{true: "Y", false: "N"}
		spelled += "<hop>" + entryTags("from", hop[1], "to", hop[3], "enabled", "Y", "evaluation", yes[hop[2] != "!"], "unconditional", yes[hop[2] == "*"]) + "</hop>"
	}
	return "<job><name>nightly</name><entries>" + entry("s", "SPECIAL", "start", "Y") + strings.Join(entries, "\n") + "</entries><hops>" + spelled + "</hops></job>"
}

// jobBench runs a job in a folder of its own.
type jobBench struct {
	bench
	params map[string]string
	asYAML bool
}

// eachForm runs a test on Kettle's file, and on the YAML that it converts to.
func eachForm(t *testing.T, test func(*testing.T, *jobBench)) {
	for _, form := range []string{"kjb", "yaml"} {
		t.Run(form, func(t *testing.T) { test(t, &jobBench{bench: newBench(t), asYAML: form == "yaml"}) })
	}
}

func (b *jobBench) parse(text string) (job.Parsed, error) {
	tasks, path := catalog.Tasks(), filepath.Join(b.Dir, "nightly.kjb")
	parsed, err := tasks.Parse(job.File{Name: path, ID: path, Text: []byte(text)})
	if err != nil || !b.asYAML {
		return parsed, err
	}
	converted, err := parsed.Job.YAML(tasks)
	must(b.t, err)
	b.t.Logf("%s", converted)
	return tasks.Parse(job.File{Name: path + ".yaml", ID: path, Text: converted})
}

var said = regexp.MustCompile(`said:([^"\s]*)`)

// run fails unless the job's entries say these words. Its error must have each of the faults, or be nil without any.
func (b *jobBench) run(text, words string, faults ...string) {
	b.t.Helper()
	var log strings.Builder
	parsed, err := b.parse(text)
	if err == nil {
		settings := job.Settings{Registry: catalog.Tasks(), Run: b.Settings, Env: os.Environ()}
		settings.Setup = loader.Setup{Registry: b.Registry, Params: b.params, ReadDocument: settings.Registry.ReadPipeline}
		settings.Run.Log = slog.New(slog.NewTextHandler(&log, nil))
		_, err = job.Run(b.t.Context(), parsed.Job, settings)
	}
	var got []string
	for _, found := range said.FindAllStringSubmatch(log.String(), -1) {
		got = append(got, found[1])
	}
	if strings.Join(got, " ") != words || (err != nil) != (len(faults) > 0) {
		b.t.Fatalf("said %q with the error %v\nwant %q with %q", strings.Join(got, " "), err, words, faults)
	}
	for _, fault := range faults {
		if !strings.Contains(err.Error(), fault) {
			b.t.Errorf("the error lacks %q: %v", fault, err)
		}
	}
}

// files lists what the folder holds.
func (b *jobBench) files(want string) {
	b.t.Helper()
	var names []string
	must(b.t, filepath.WalkDir(b.Dir, func(path string, file os.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			names = append(names, filepath.ToSlash(path[len(b.Dir)+1:]))
		}
		return err
	}))
	if got := strings.Join(names, " "); got != want {
		b.t.Fatalf("the folder has %q, want %q", got, want)
	}
}
