package tasks_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/ladle-etl/ladle/loader/job"
)

// hook is a server that notes its calls, and answers with the codes in the query's `codes`, one after another.
type hook struct {
	*httptest.Server
	mu    sync.Mutex
	calls []call
}

type call struct {
	*http.Request
	body string
}

func newHook(t *testing.T, start func(http.Handler) *httptest.Server) *hook {
	h := &hook{}
	h.Server = start(h)
	t.Cleanup(h.Close)
	return h
}

func (h *hook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.calls = append(h.calls, call{r, string(body)})
	code := http.StatusOK
	if codes := strings.Fields(r.URL.Query().Get("codes")); len(h.calls) <= len(codes) {
		code, _ = strconv.Atoi(codes[len(h.calls)-1])
	}
	if code == 0 {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Location", r.URL.Query().Get("to"))
	w.WriteHeader(code)
	fmt.Fprint(w, "the answer")
}

func (h *hook) take() []call {
	h.mu.Lock()
	defer h.mu.Unlock()
	calls := h.calls
	h.calls = nil
	return calls
}

func TestValuesStayTextInAWebhook(t *testing.T) {
	const value = "a\"b\\\n&x=<y>"
	h, b := newHook(t, httptest.NewServer), newBench(t)
	b.Setup.Params = map[string]string{"v": value}
	for options, want := range map[string]string{
		`json: {text: "${v}"}`:           `{"text":"a\"b\\\n\u0026x=\u003cy\u003e"}`,
		`body: '{"a": ["${v}"]}'`:        `{"a": ["a\"b\\\n\u0026x=\u003cy\u003e"]}`,
		`body: 'said ${v}', method: put`: "said " + value,
		`body: 'a=${v}', headers: {content-type: application/x-www-form-urlencoded}`: "a=a%22b%5C%0A%26x%3D%3Cy%3E",
		`body: '<a>${v}</a>', headers: {Content-Type: text/xml}`:                     "<a>a&#34;b\\\n&amp;x=&lt;y&gt;</a>",
	} {
		b.run("- {webhook: '" + h.URL + "?k=1', query: {q: '${v}'}, " + options + "}")
		if got := h.take()[0]; got.body != want || got.URL.Query().Get("q") != value || len(got.URL.Query()) != 2 {
			t.Errorf("%s: sent %q to %s", options, got.body, got.URL)
		}
	}
	b.run("- {webhook: '"+h.URL+"', headers: {X-Note: '${v}'}}", "one line")
	b.run("- webhook: '"+h.URL+"/${v}'", "under query")
	b.Run.DryRun = true
	if b.run("- {webhook: '" + h.URL + "', json: {a: '${v}'}}"); len(h.take()) > 0 {
		t.Error("a refused or dry task called")
	}
}

func TestAWebhookTellsOfAFailure(t *testing.T) {
	h, b := newHook(t, httptest.NewTLSServer), newBench(t)
	b.write("ca.pem=" + string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: h.Certificate().Raw})))
	b.run("- abort: no extract\n- {on_failure: job, webhook: '"+h.URL+"', ca_file: ca.pem}", "no extract")
	var got struct{ Job, Status, Text string }
	check(t, json.Unmarshal([]byte(h.take()[0].body), &got))
	if got.Job != "nightly" || got.Status != "failed" || !strings.Contains(got.Text, "no extract") || !strings.Contains(got.Text, "failed    abort") {
		t.Errorf("sent %+v", got)
	}
	if report := b.run("- {webhook: '"+h.URL+"', retries: 2}", "ca_file"); report.Tasks[0].Attempts != 1 {
		t.Error("an unknown certificate was tried again")
	}
}

func TestWhichCallsAreRepeated(t *testing.T) {
	h, other := newHook(t, httptest.NewServer), newHook(t, httptest.NewServer)
	for _, c := range []struct {
		query, options string
		calls          int
		fault          string
	}{
		{"503+429", "", 3, ""},
		{"503+503+503", "", 3, "503 Service Unavailable"},
		{"400", "", 1, `400 Bad Request: "the answer"`},
		{"0", "", 1, "no whole answer came"},
		{"0", "method: get", 2, ""},
		{"307&to=/moved", "", 2, ""},
		{"302&to=/moved", "", 1, "302 Found"},
		{"307&to=" + other.URL, "", 1, "307"},
	} {
		b := newBench(t)
		_, err := b.start(t.Context(), "- {webhook: '"+h.URL+"/hush?codes="+c.query+"', retries: 2, "+c.options+"}")
		if calls := h.take(); len(calls) != c.calls || (err == nil) != (c.fault == "") || !strings.Contains(fmt.Sprint(err), c.fault) {
			t.Errorf("%+v: %d calls, error %v", c, len(calls), err)
		}
		if said := fmt.Sprint(err) + b.log.String(); strings.Contains(said, "hush") || len(other.take()) > 0 {
			t.Errorf("%+v leaks: %s", c, said)
		}
	}
}

func TestACallInDoubtIsNotResumedUnasked(t *testing.T) {
	h, b := newHook(t, httptest.NewServer), newBench(t)
	b.run("- webhook: "+h.URL+"?codes=0", "no whole answer")
	b.Resume = &job.Resume{}
	b.run("- webhook: "+h.URL, "--redo")
}

func TestAnAnswerIsSaved(t *testing.T) {
	h, b := newHook(t, httptest.NewServer), newBench(t, "in/x=old")
	b.run("- {webhook: '"+h.URL+"?codes=404', method: GET, save: in/x}", "404")
	b.holds("in/x=old")
	b.run("- {webhook: '" + h.URL + "', method: GET, save: in/x}")
	b.holds("in/x=the answer")
}
