package tasks_test

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/pem"
	"io"
	"log"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/http/httptest"
	"net/mail"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// postOffice is a mail server on loopback. It knows the login ann with the password hush.
type postOffice struct {
	address, ca string

	mu      sync.Mutex
	letters []letter
	trouble []int // the codes with which to answer the next mails; zero hangs up
}

type letter struct {
	*postOffice
	conn      *smtp.Conn
	user      string
	to        []string
	text      string
	encrypted bool
}

// newPostOffice takes the tls option that suits it.
func newPostOffice(t *testing.T, security string) *postOffice {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	certified := httptest.NewTLSServer(nil) // only for its certificate, which is one for 127.0.0.1
	certified.Close()
	office := &postOffice{address: listener.Addr().String(), ca: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw}))}
	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) { return &letter{postOffice: office, conn: conn}, nil }))
	server.AllowInsecureAuth, server.ErrorLog = true, log.New(io.Discard, "", 0)
	switch config := (&tls.Config{Certificates: certified.TLS.Certificates}); security {
	case "starttls":
		server.TLSConfig = config
	case "implicit":
		listener = tls.NewListener(listener, config)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _, _ = server.Close(), listener.Close() })
	return office
}

func (o *postOffice) take() []letter {
	o.mu.Lock()
	defer o.mu.Unlock()
	letters := o.letters
	o.letters = nil
	return letters
}

func (o *postOffice) task(options string) string {
	return "- mail: {server: '" + o.address + "', from: 'Night <etl@example.com>', " + options + "}\n"
}

func (l *letter) AuthMechanisms() []string { return []string{sasl.Plain} }

func (l *letter) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if l.user = user; password != "hush" {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (l *letter) Mail(string, *smtp.MailOptions) error { return nil }
func (l *letter) Reset()                               { l.to = nil }
func (l *letter) Logout() error                        { return nil }

func (l *letter) Rcpt(to string, _ *smtp.RcptOptions) error {
	l.to = append(l.to, to)
	return nil
}

func (l *letter) Data(r io.Reader) error {
	text, err := io.ReadAll(r)
	l.mu.Lock()
	defer l.mu.Unlock()
	_, l.encrypted = l.conn.TLSConnectionState()
	l.text = string(text)
	if l.letters = append(l.letters, *l); len(l.trouble) == 0 {
		return err
	}
	code := l.trouble[0]
	if l.trouble = l.trouble[1:]; code == 0 {
		return l.conn.Conn().Close()
	}
	return &smtp.SMTPError{Code: code, Message: "not now"}
}

func TestAnAlertOverEachKindOfConnection(t *testing.T) {
	for _, security := range []string{"none", "starttls", "implicit"} {
		office := newPostOffice(t, security)
		b := newBench(t, "ca.pem="+office.ca)
		b.run("- abort: no extract\n"+office.task("on_failure: job, to: a@example.com, user: ann, password: hush, ca_file: ca.pem, tls: "+security), "no extract")
		got := office.take()[0]
		message, err := mail.ReadMessage(strings.NewReader(got.text))
		check(t, err)
		body, _ := io.ReadAll(quotedprintable.NewReader(message.Body))
		if got.user != "ann" || got.encrypted != (security != "none") || message.Header.Get("Subject") != "Job nightly failed" || !strings.Contains(string(body), "no extract") {
			t.Errorf("%s: got %+v", security, got)
		}
	}
}

func TestMailIsNotSentWhereItIsNotSafe(t *testing.T) {
	plain, secure := newPostOffice(t, "none"), newPostOffice(t, "starttls")
	b := newBench(t, "ca.pem="+secure.ca)
	b.run(plain.task("to: a@example.com, tls: starttls"), "tls: none")
	b.run(secure.task("to: a@example.com, tls: starttls"), "ca_file")
	report := b.run(secure.task("to: a@example.com, ca_file: ca.pem, user: ann, password: guess, retries: 2"), "login as ann failed")
	if report.Tasks[0].Attempts != 1 || strings.Contains(report.Errors[0].Error(), "guess") {
		t.Errorf("%+v", report.Tasks[0])
	}
	b.Run.DryRun = true
	if b.run(plain.task("to: a@example.com")); len(plain.take())+len(secure.take()) > 0 {
		t.Error("a mail was sent")
	}
}

func TestAValueAddsNoHeader(t *testing.T) {
	office, b := newPostOffice(t, "none"), newBench(t, "out/bad.csv=1,2")
	b.Setup.Params = map[string]string{"v": "å\r\nBcc: x@example.com\r\n\r\n.\r\n<b>"}
	for _, option := range []string{"to", "to: a@example.com, cc", "to: a@example.com, reply_to"} {
		b.run(office.task(option+": 'a@example.com ${v}'"), "is no mail address")
	}
	b.run(office.task("to: 'a@example.com; Bo <b@example.com>', bcc: c@example.com, subject: '${v}', body: '${v}', html: '<p>${v}', attach: [out/*.csv, gone.txt]"))
	letters := office.take()
	got := letters[0]
	message, err := mail.ReadMessage(strings.NewReader(got.text))
	check(t, err)
	subject, _ := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if len(letters) != 1 || strings.Join(got.to, " ") != "a@example.com b@example.com c@example.com" || message.Header.Get("Bcc") != "" || subject != "å Bcc: x@example.com . <b>" {
		t.Errorf("got %+v", got)
	}
	for _, want := range []string{"&lt;b&gt;", `filename="bad.csv"`, base64.StdEncoding.EncodeToString([]byte("1,2")), "no file gone.txt"} {
		if !strings.Contains(got.text, want) {
			t.Errorf("no %s in:\n%s", want, got.text)
		}
	}
}

func TestWhichMailsAreRepeated(t *testing.T) {
	for _, c := range []struct {
		trouble []int
		sent    int
		faults  []string
	}{{[]int{451, 421}, 3, nil}, {[]int{550}, 1, []string{"not now"}}, {[]int{0}, 1, []string{"did not say whether"}}} {
		office, b := newPostOffice(t, "none"), newBench(t)
		office.mu.Lock()
		office.trouble = c.trouble
		office.mu.Unlock()
		if b.run(office.task("to: a@example.com, retries: 3"), c.faults...); len(office.take()) != c.sent {
			t.Errorf("%v: not %d mails", c.trouble, c.sent)
		}
	}
}
