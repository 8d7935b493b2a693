// Package smtp sends email through a mail server.
package smtp

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"

	"agentforge/shared/fault"
	"agentforge/shared/mail"
	"agentforge/shared/mail/eml"
)

const timeout = 30 * time.Second

// The ways to encrypt, and the port that each has by default.
const (
	startTLS    = "starttls"
	implicitTLS = "implicit"
	noTLS       = "none"
)

var ports = map[string]int{startTLS: 587, implicitTLS: 465, noTLS: 25}

// Mailer implements mail.Mailer. Except to the loopback, it never sends a password unencrypted.
type Mailer struct {
	Host string
	// Port is by default the usual one for TLS.
	Port                     int
	Username, Password, From string
	// TLS is starttls, implicit or none. By default it is starttls, and none on the loopback.
	TLS string
}

// Send implements mail.Mailer.
func (m Mailer) Send(ctx context.Context, message mail.Message) error {
	return m.send(ctx, message, nil)
}

// send trusts the given authorities, or the system's if they are nil.
func (m Mailer) send(ctx context.Context, message mail.Message, authorities *x509.CertPool) error {
	composed, err := eml.Compose(message, m.From)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	client, err := m.client(ctx, &tls.Config{ServerName: m.Host, RootCAs: authorities})
	if err != nil {
		return mail.Rejected(err)
	}
	// Once the server has taken the mail, a failure to say goodbye must not send it again.
	if err := client.DialAndSendWithContext(ctx, composed); err != nil && !composed.IsDelivered() {
		return classify(cmp.Or(ctx.Err(), err))
	}
	return nil
}

func (m Mailer) encryption() string {
	if strings.EqualFold(m.Host, "localhost") || net.ParseIP(m.Host).IsLoopback() {
		return cmp.Or(m.TLS, noTLS)
	}
	return cmp.Or(m.TLS, startTLS)
}

// client's connection is closed when ctx ends; the library alone heeds a context only while it dials.
func (m Mailer) client(ctx context.Context, config *tls.Config) (*gomail.Client, error) {
	encryption, policy, dial := m.encryption(), gomail.NoTLS, new(net.Dialer).DialContext
	switch encryption {
	case startTLS:
		policy = gomail.TLSMandatory
	case implicitTLS:
		dial = (&tls.Dialer{Config: config}).DialContext
	case noTLS:
	default:
		return nil, fmt.Errorf("tls cannot be %q", m.TLS)
	}
	options := []gomail.Option{
		gomail.WithPort(cmp.Or(m.Port, ports[encryption])), gomail.WithTimeout(timeout),
		gomail.WithTLSPolicy(policy), gomail.WithTLSConfig(config), gomail.WithoutNoop(),
		gomail.WithDialContextFunc(func(dialing context.Context, network, address string) (net.Conn, error) {
			connection, err := dial(dialing, network, address)
			if err == nil {
				context.AfterFunc(ctx, func() { _ = connection.Close() })
			}
			return connection, err
		}),
	}
	if m.Username != "" {
		options = append(options, gomail.WithUsername(m.Username), gomail.WithPassword(m.Password),
			gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlain, gomail.SMTPAuthLogin))
	}
	return gomail.NewClient(m.Host, options...)
}

func classify(err error) *fault.Error {
	_, interrupted := errors.AsType[net.Error](err)
	reply := 0
	if refusal, ok := errors.AsType[*gomail.SendError](err); ok {
		reply, interrupted = refusal.ErrorCode(), true // with no reply, the connection was lost
	} else if refusal, ok := errors.AsType[*textproto.Error](err); ok {
		reply = refusal.Code
	}
	switch {
	case reply >= 500:
		return mail.Rejected(err)
	case errors.Is(err, context.DeadlineExceeded):
		return mail.Deferred(fault.Timeout, err)
	case reply >= 400, interrupted, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, context.Canceled):
		return mail.Deferred(fault.ServiceUnavailable, err)
	}
	return mail.Rejected(err) // the two sides do not agree on TLS or on signing in
}
