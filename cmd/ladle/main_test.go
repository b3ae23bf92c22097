package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ladle-etl/ladle/connectors/testdb"
)

func TestMain(m *testing.M) { testscript.Main(withServers{m}, map[string]func(){"ladle": main}) }

type withServers struct{ *testing.M }

func (m withServers) Run() int { return testdb.Main(m.M) }

// TestCommands runs the transcripts that need no server.
func TestCommands(t *testing.T) {
	testscript.Run(t, transcripts(scriptsIn(t, "testdata"), ""))
}

// TestEveryDatabase runs transcripts with the connection dw on each kind of database.
func TestEveryDatabase(t *testing.T) {
	for _, script := range scriptsIn(t, "testdata/every_database") {
		testdb.Each(t, func(t *testing.T, db testdb.Database) {
			runOn(t, db, "DW", filepath.Base(script), readFile(t, script))
		})
	}
}

var patternStart = regexp.MustCompile(`(?m)^((?:\[!?\w+\] )*(?:! )?std(?:out|err) (?:-count=\d+ )?')`)

// runOn runs a transcript with a connection to db. The kinds are conditions, as in
// [oracle] and [!sqlite]. On Oracle, which shows names in capitals, patterns ignore case.
func runOn(t *testing.T, db testdb.Database, connection, name, transcript string) {
	t.Helper()
	if db.Kind == "oracle" {
		transcript = patternStart.ReplaceAllString(transcript, "${1}(?i)")
	}
	script := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(script, []byte(transcript), 0o666); err != nil {
		t.Fatal(err)
	}
	params := transcripts([]string{script}, "LADLE_DB_"+connection+"="+db.URL)
	params.Condition = func(kind string) (bool, error) {
		if !slices.Contains([]string{"sqlite", "postgres", "mysql", "oracle"}, kind) {
			return false, fmt.Errorf("%s is no kind of database", kind)
		}
		return kind == db.Kind, nil
	}
	testscript.Run(t, params)
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r", "")
}

func TestPostgres(t *testing.T) {
	for _, script := range scriptsIn(t, "testdata/postgres") {
		testscript.Run(t, transcripts([]string{script}, "LADLE_DB_DW="+testdb.New(t, "postgres").URL))
	}
}

func scriptsIn(t *testing.T, dir string) []string {
	t.Helper()
	scripts, err := filepath.Glob(filepath.Join(dir, "*.txtar"))
	if err != nil || len(scripts) == 0 {
		t.Fatalf("no transcripts in %s: %v", dir, err)
	}
	return scripts
}

// transcripts sets up scripts, with one more variable in their environment if it is not empty.
func transcripts(scripts []string, variable string) testscript.Params {
	return testscript.Params{
		Files: scripts,
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "onejson": oneJSON, "unescape": unescape},
		Setup: func(env *testscript.Env) error {
			if variable != "" {
				env.Vars = append(env.Vars, variable)
			}
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(env.WorkDir, "user"))
			env.Setenv("LADLE_STATE_DIR", filepath.Join(env.WorkDir, ".state"))
			env.Setenv("AppData", filepath.Join(env.WorkDir, "user"))
			return os.CopyFS(filepath.Join(env.WorkDir, "examples"), os.DirFS("../../configs/examples"))
		},
	}
}

// exits is `exits CODE COMMAND...`: it runs a command that must end with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if failed, ran := errors.AsType[*exec.ExitError](err); ran {
		code, err = failed.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}

// oneJSON is `onejson STATUS`: stdout must be exactly one JSON object, with that status.
func oneJSON(ts *testscript.TestScript, _ bool, args []string) {
	var object struct{ Status string }
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &object))
	if object.Status != args[0] {
		ts.Fatalf("the status is %q, want %q", object.Status, args[0])
	}
}

// unescape is `unescape FILE`: it turns the file's Go escapes into the bytes that an archive cannot hold.
func unescape(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "") + `"`)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o666))
}
