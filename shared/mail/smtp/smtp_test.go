package smtp

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http/httptest"
	"testing"

	"github.com/emersion/go-sasl"
	gosmtp "github.com/emersion/go-smtp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentforge/shared/fault"
	"agentforge/shared/mail"
)

var hello = mail.Message{ID: "n1", To: "lead@example.com", Subject: "Hello", Text: "one\n.\ntwo", HTML: "<p>one"}

// mailbox is a server's session. It takes the password "right".
type mailbox struct {
	received    chan string
	onRecipient func() error
}

func (mailbox) Reset()                                   {}
func (mailbox) Logout() error                            { return nil }
func (mailbox) Mail(string, *gosmtp.MailOptions) error   { return nil }
func (m mailbox) Rcpt(string, *gosmtp.RcptOptions) error { return m.onRecipient() }
func (mailbox) AuthMechanisms() []string                 { return []string{sasl.Plain} }

func (mailbox) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, password string) error {
		if password != "right" {
			return gosmtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (m mailbox) Data(r io.Reader) error {
	data, err := io.ReadAll(r)
	m.received <- string(data)
	return err
}

func accept() error { return nil }

func serve(t *testing.T, encryption string, onRecipient func() error) (Mailer, *x509.CertPool, <-chan string) {
	certified := httptest.NewTLSServer(nil) // only for its certificate
	certified.Close()
	config, authorities := &tls.Config{Certificates: certified.TLS.Certificates}, x509.NewCertPool()
	authorities.AddCert(certified.Certificate())

	box := mailbox{make(chan string, 2), onRecipient}
	server := gosmtp.NewServer(gosmtp.BackendFunc(func(*gosmtp.Conn) (gosmtp.Session, error) { return box, nil }))
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	switch encryption {
	case startTLS:
		server.TLSConfig = config
	case implicitTLS:
		listener = tls.NewListener(listener, config)
	default:
		server.AllowInsecureAuth = true
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = listener.Close() })
	port := listener.Addr().(*net.TCPAddr).Port
	return Mailer{Host: "127.0.0.1", Port: port, Username: "me", Password: "right", From: "Runs <runs@example.com>", TLS: encryption}, authorities, box.received
}

func requireClass(t *testing.T, class fault.Class, err error) {
	t.Helper()
	require.NotNil(t, fault.As(err), err)
	require.Equal(t, class, fault.As(err).Class, err)
}

func TestAMailArrivesWithEachEncryption(t *testing.T) {
	for _, encryption := range []string{"", noTLS, startTLS, implicitTLS} {
		mailer, authorities, received := serve(t, encryption, accept)
		require.NoError(t, mailer.send(t.Context(), hello, authorities), encryption)
		data := <-received
		assert.Regexp(t, `Message-ID: <n1-\w+@example.com>`, data)
		assert.Contains(t, data, "one\r\n.\r\ntwo")
		assert.Contains(t, data, "text/html")
	}
}

func TestEncryptionIsTheDefaultBeyondTheLoopback(t *testing.T) {
	for host, want := range map[string]string{"localhost": noTLS, "::1": noTLS, "localhost.example.com": startTLS} {
		assert.Equal(t, want, Mailer{Host: host}.encryption(), host)
	}
}

func TestWrongSettingsAreFatal(t *testing.T) {
	plain, _, received := serve(t, noTLS, accept)
	untrusted, _, _ := serve(t, startTLS, accept)
	wrongPassword, needsTLS, noSender := plain, plain, plain
	wrongPassword.Password, needsTLS.TLS, noSender.From = "wrong", startTLS, ""
	for _, mailer := range []Mailer{untrusted, wrongPassword, needsTLS, noSender} {
		requireClass(t, fault.Fatal, mailer.Send(t.Context(), hello))
	}
	requireClass(t, fault.Fatal, plain.Send(t.Context(), mail.Message{To: "a@example.com\r\nBcc: b@example.com"}))
	assert.Empty(t, received)
}

func TestTheServersReplyDecidesOnARetry(t *testing.T) {
	for code, class := range map[int]fault.Class{451: fault.Transient, 550: fault.Fatal} {
		mailer, _, _ := serve(t, noTLS, func() error { return &gosmtp.SMTPError{Code: code, Message: "no"} })
		requireClass(t, class, mailer.Send(t.Context(), hello))
	}
}

func TestASendEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	mailer, _, _ := serve(t, noTLS, func() error {
		cancel()
		<-t.Context().Done()
		return nil
	})
	requireClass(t, fault.Transient, mailer.Send(ctx, hello))
}
