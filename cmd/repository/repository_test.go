package repository

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/ladle-etl/ladle/cmd/catalog"
	"github.com/ladle-etl/ladle/connectors/testdb"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func on(db testdb.Database) Repository {
	return Repository{Dialects: catalog.Dialects(), Tasks: catalog.Tasks(), Profile: loader.Profile{Name: "repo", URL: db.URL}}
}

func TestOfPushesAtOnceOnlyOneReplacesAFile(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db testdb.Database) {
		r, base := on(db), ""
		for round := range 2 { // the first also races to create the tables
			faults := make([]error, 6)
			var group sync.WaitGroup
			for i := range faults {
				changes := []Change{{Name: fmt.Sprintf("own/%d-%d.sql", round, i)}}
				if i < 4 {
					changes = append(changes, Change{Name: "shared.sql", Text: fmt.Append(nil, round, i), Base: base})
				}
				group.Go(func() { _, faults[i] = r.Save(t.Context(), changes, Note{}) })
			}
			group.Wait()
			shared := must(r.Open(t.Context(), "shared"))
			for i, err := range faults {
				_, refused := errors.AsType[ConflictError](err)
				if wins := i >= 4 || string(shared.Text) == fmt.Sprint(round, i); wins && err != nil || !wins && !refused {
					t.Errorf("round %d left %q, and push %d gave %v", round, shared.Text, i, err)
				}
			}
			base = shared.Digest
		}
		if log := must(r.Log(t.Context(), "", 0)); len(log) != 8 || log[0].Revision != 6 {
			t.Errorf("the log is %v, want 8 versions in 6 revisions", log)
		}
	})
}

func TestBytesComeBackAndARunKeepsItsRevision(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db testdb.Database) {
		r, text := on(db), strings.Repeat("-- K\xf8benhavn \\ '\x00 😀 \r\n", 5000)
		must(r.Save(t.Context(), []Change{{Name: "Night/job.yaml", Text: []byte("tasks: []")}, {Name: "Köln.sql", Text: []byte(text)}}, Note{Message: "😀"}))
		source, file, err := r.Source(t.Context(), "repo:night/job")
		if err != nil {
			t.Fatal(err)
		}
		must(r.Save(t.Context(), []Change{{Name: "Köln.sql", Text: []byte("newer"), Base: Digest([]byte(text))}}, Note{}))
		if called := must(source.Fetch(t.Context(), file, "../Ko\u0308ln.sql")); string(called.Text) != text {
			t.Errorf("the run got %.30q", called.Text)
		}
		if _, err := source.Fetch(t.Context(), job.File{}, "../Köln.sql"); err == nil {
			t.Error("a file above the repository was found")
		}
	})
}

func TestSelectAndInsertAreEnoughToPush(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db testdb.Database) {
		if db.Kind == "sqlite" || db.Kind == "oracle" {
			t.Skip("it has no users")
		}
		must(on(db).Save(t.Context(), []Change{{Name: "a.sql"}}, Note{}))
		restricted, user := testdb.NewUser(t, db)
		s := must(on(db).open(t.Context(), false))
		defer s.close()
		must(s.session.Exec(t.Context(), s.session.OwnStatement(s.files, "grant select, insert on {book} to "+user)))
		must(s.session.Exec(t.Context(), s.session.OwnStatement(s.revisions, "grant select, insert on {book} to "+user)))
		if outcomes, err := on(restricted).Save(t.Context(), []Change{{Name: "b.sql"}}, Note{}); fmt.Sprint(outcomes) != "[{b.sql added 2}]" {
			t.Errorf("pushed %v, with %v", outcomes, err)
		}
	})
}

func TestPullStaysInItsFolder(t *testing.T) {
	r, outer := on(testdb.New(t, "sqlite")), t.TempDir()
	dir := filepath.Join(outer, "work")
	must(r.Save(t.Context(), []Change{{Name: "a.sql"}, {Name: "link/b.sql"}, {Name: "c.sql"}}, Note{}))
	s := must(r.open(t.Context(), false))
	defer s.close()
	must(s.session.Exec(t.Context(), s.session.OwnStatement(s.files, "update {book} set file_name = '../a.sql', file_key = '../a.sql' where file_key = 'a.sql'")))
	if err := errors.Join(os.Mkdir(dir, 0o777), os.Symlink(outer, filepath.Join(dir, "link"))); err != nil {
		t.Skip("no symbolic links: ", err)
	}
	outcomes, err := r.Pull(t.Context(), dir, nil)
	if len(loader.Errors(err)) != 2 || fmt.Sprint(outcomes) != "[{c.sql added 1}]" || len(must(os.ReadDir(outer))) != 1 {
		t.Errorf("pulled %v, with %v", outcomes, err)
	}
}

func TestNames(t *testing.T) {
	for _, name := range []string{"/a.yaml", "../a.yaml", `a\b.yaml`, "C:a.yaml", ".git/a.yaml", "nul.yaml", "a@1.yaml", "a\n.yaml", "a.csv", "x/Ladle.yaml", "a./b.yaml"} {
		if checkName(name) == nil {
			t.Errorf("%q passes", name)
		}
	}
}

func TestPasswords(t *testing.T) {
	for refused, texts := range map[bool][]string{
		true: {
			"tasks:\n- mail: {password: hunter2}",
			"tasks:\n- mail: a@example.com\n  password: hunter2",
			"params: {db_password: hunter2}",
			"name: &p hunter2\nparams: {api_key: *p}",
			"params: {url: 'postgres://etl:hunter2@db/dw'}",
			"steps: [] # mysql://db/dw?user=a&password=hunter2",
			"tasks:\n- shell: PGPASSWORD=hunter2 psql",
			"tasks:\n- shell: sqlplus -s scott/hunter2@xe",
			"tasks:\n- webhook: {headers: {Authorization: Bearer hunter2}}",
			"tasks:\n- webhook: https://hooks.slack.com/services/hunter2",
			"tasks:\n- sql: create user a identified by hunter2",
			"<password>Encrypted hunter2</password>",
			"<name>DB_PASSWORD</name>\n<default_value>hunter2</default_value>",
		},
		false: {
			"tasks:\n- mail: {password: '${SMTP_PASSWORD}'}",
			"params: {db_password: null, pass_mark: 50, token_count: 3}",
			"steps:\n- text_input: {types: {password: text}}\n- compute: {fields: {token: upper(a)}}",
			"params: {url: 'postgres://etl:${PW}@db:5432/dw'}",
			"tasks:\n- shell: PGPASSWORD=\"$pw\" psql",
			"tasks:\n- sql: update users u set password=s.password",
			"<password>Encrypted </password><password>${PW}</password><password/>",
		},
	} {
		for _, text := range texts {
			name := "a.yaml"
			if text[0] == '<' {
				name = "a.ktr"
			}
			err := refusePasswords(name, []byte(text))
			if message := fmt.Sprint(err); (err != nil) != refused || refused && (!strings.Contains(message, "like a password") || strings.Contains(message, "hunter2")) {
				t.Errorf("%q gives %v", text, err)
			}
		}
	}
}
