package tasks

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/textproto"
	"slices"
	"strings"

	gomail "github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

func (t *mailTask) send(ctx context.Context, scope *job.Scope, message *gomail.Msg) error {
	config, err := tlsConfig(t.options, scope)
	if err != nil {
		return err
	}
	config.ServerName = t.host
	// The library watches a context only while it dials.
	talking, hangUp := context.WithCancel(ctx)
	defer hangUp()
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		if context.AfterFunc(talking, func() { _ = conn.Close() }); t.tls == implicitTLS {
			return tls.Client(conn, config), nil
		}
		return conn, nil
	}
	policy := gomail.NoTLS
	if t.tls == startTLS {
		policy = gomail.TLSMandatory
	}
	client, err := gomail.NewClient(t.host, gomail.WithPort(t.port), gomail.WithTLSPolicy(policy), gomail.WithTLSConfig(config),
		gomail.WithDialContextFunc(dial), gomail.WithTimeout(patience))
	if err != nil {
		return err
	}
	session, err := client.DialToSMTPClientWithContext(ctx)
	if err != nil {
		fault := smtpFault("cannot reach the mail server "+client.ServerAddr(), err)
		if strings.Contains(err.Error(), "does not support STARTTLS") {
			return fault.Hintf("To send without encryption, say tls: none.")
		}
		return fault
	}
	defer session.Quit() //nolint:errcheck // the mail's fate is settled
	if err := t.logIn(session); err != nil {
		return err
	}
	scope.Committing(ctx)
	if err = client.SendWithSMTPClient(session, message); message.IsDelivered() {
		return nil
	}
	return refusal(err)
}

func (t *mailTask) logIn(session *smtp.Client) error {
	user, password := t.options.Text("user"), t.options.Text("password")
	if user == "" {
		return nil
	}
	_, offered := session.Extension("AUTH")
	offers := func(method string) bool { return slices.Contains(strings.Fields(strings.ToUpper(offered)), method) }
	var auth smtp.Auth
	switch {
	case offers("PLAIN"):
		auth = smtp.PlainAuth("", user, password, t.host, false)
	case offers("LOGIN"):
		auth = smtp.LoginAuth(user, password, t.host, false)
	case offers("CRAM-MD5"):
		auth = smtp.CRAMMD5Auth(user, password)
	default:
		return loader.Errorf("the mail server offers no login by password").Hintf("Many do so only under tls: starttls. If it needs none, leave out user.")
	}
	if err := session.Auth(auth); err != nil {
		return smtpFault("the login as "+user+" failed", err).Hintf("Check user and password. A password needs TLS, except on this machine.")
	}
	return nil
}

// smtpFault takes a reply in the 400s for one that passes.
func smtpFault(what string, err error) *loader.Error {
	fault := networkFault(what, err)
	if reply, is := errors.AsType[*textproto.Error](err); is {
		fault.Passing = reply.Code/100 == 4
	}
	return fault
}

func refusal(err error) error {
	fault := loader.Errorf("the mail was not sent: %w", err)
	switch cause, is := errors.AsType[*gomail.SendError](err); {
	case !is:
	case cause.ErrorCode() != 0:
		fault.Passing = cause.ErrorCode()/100 == 4
	case cause.Reason == gomail.ErrSMTPDataClose:
		return loader.Errorf("the mail server did not say whether it took the mail: %w", err).Doubted()
	default:
		fault.Passing = slices.Contains([]gomail.SendErrReason{gomail.ErrConnCheck, gomail.ErrSMTPMailFrom, gomail.ErrSMTPRcptTo, gomail.ErrSMTPData}, cause.Reason)
	}
	return fault
}
