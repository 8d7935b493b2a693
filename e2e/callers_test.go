package e2e

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	goodPassword  = "tern ladder quiet maple"
	otherPassword = "otter candle north violet"
)

// as returns the stack as the holder of a key, or of a session's token, sees it.
func (s *stack) as(key string) *stack {
	other := *s
	other.key = key
	return &other
}

type principal struct {
	Workspace, Name, Role, Token string
	Groups                       []string
	CSRF                         string `json:"csrf_token"`
}

func (s *stack) me() (me principal) {
	s.get("/me").into(s.t, http.StatusOK, &me)
	return me
}

func (s *stack) newKey(role string) (id, key string) {
	var made struct{ ID, Key string }
	s.post("/keys", object{"name": "the " + role, "role": role}).into(s.t, http.StatusCreated, &made)
	return made.ID, made.Key
}

func (s *stack) withRole(role string) *stack {
	_, key := s.newKey(role)
	return s.as(key)
}

func linkIn(t testing.TB, answer response) string {
	var made struct{ URL string }
	answer.into(t, http.StatusCreated, &made)
	return made.URL
}

// invite returns the link of an invitation.
func (s *stack) invite(email, role string, groups ...string) string {
	return linkIn(s.t, s.post("/invitations", object{"email": email, "role": role, "groups": append([]string{}, groups...)}))
}

func (s *stack) accept(link, password string) response {
	return s.as("").post("/invitations/accept", object{"token": path.Base(link), "password": password})
}

func (s *stack) sessionOf(answer response) *stack {
	var session principal
	answer.into(s.t, http.StatusCreated, &session)
	return s.as(session.Token)
}

// member returns the stack as a new member, signed in, sees it.
func (s *stack) member(email, role string, groups ...string) *stack {
	return s.sessionOf(s.accept(s.invite(email, role, groups...), goodPassword))
}

func (s *stack) signIn(workspace, email, password string) response {
	return s.as("").post("/sessions", object{"workspace": workspace, "email": email, "password": password})
}

func (s *stack) remove(path string) response { return s.send(http.MethodDelete, path, nil) }

func (r response) succeeds(t require.TestingT) { r.into(t, http.StatusOK, &object{}) }

type logEntry struct {
	Actor, Via, Action, Subject string
	KeyID                       string `json:"key_id"`
	Details                     object
}

// auditLog returns the entries of the audit log that a query selects, oldest first.
func (s *stack) auditLog(query string) (entries []logEntry) {
	for after := ""; ; {
		var page struct {
			Items []logEntry
			Next  string
		}
		s.get("/audit-log?limit=7&after="+after+"&"+query).into(s.t, http.StatusOK, &page)
		for _, entry := range page.Items {
			entries = append([]logEntry{entry}, entries...)
		}
		if after = page.Next; after == "" {
			return entries
		}
	}
}

// tab is as much of a browser as our pages need: it keeps cookies, follows redirects, and submits forms.
type tab struct {
	t testing.TB
	http.Client
	at     *url.URL
	status int
	header http.Header
	text   string
}

func newTab(t testing.TB) *tab {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return &tab{t: t, Client: http.Client{Jar: jar}, at: &url.URL{}}
}

func (b *tab) request(method, address, body string, headers ...string) *tab {
	target, err := b.at.Parse(address)
	require.NoError(b.t, err)
	request, err := http.NewRequestWithContext(b.t.Context(), method, target.String(), strings.NewReader(body))
	require.NoError(b.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	answer, err := b.Do(request)
	require.NoError(b.t, err)
	defer func() { require.NoError(b.t, answer.Body.Close()) }()
	text, err := io.ReadAll(answer.Body)
	require.NoError(b.t, err)
	b.at, b.status, b.header, b.text = answer.Request.URL, answer.StatusCode, answer.Header, string(text)
	return b
}

func (b *tab) open(address string) *tab { return b.request(http.MethodGet, address, "") }

// follow clicks the link whose text starts so.
func (b *tab) follow(label string) *tab {
	link := regexp.MustCompile(`href="([^"]*)">` + label).FindStringSubmatch(b.text)
	require.NotNil(b.t, link, "no link %s in %s", label, b.text)
	return b.open(html.UnescapeString(link[1]))
}

var (
	formTag  = regexp.MustCompile(`<form(?:[^>]* action="([^"]*)")?`)
	inputTag = regexp.MustCompile(`<input[^>]* name="([^"]*)"[^>]* value="([^"]*)"`)
)

// form encodes what the page's form holds, and what is typed: pairs of a name and a value.
func (b *tab) form(typed ...string) string {
	values := url.Values{}
	for _, input := range inputTag.FindAllStringSubmatch(b.text, -1) {
		values.Set(input[1], html.UnescapeString(input[2]))
	}
	for i := 0; i < len(typed); i += 2 {
		values.Set(typed[i], typed[i+1])
	}
	return values.Encode()
}

func (b *tab) post(address, form string) *tab {
	return b.request(http.MethodPost, address, form, "Content-Type", "application/x-www-form-urlencoded", "Sec-Fetch-Site", "same-origin")
}

func (b *tab) submit(typed ...string) *tab {
	form := formTag.FindStringSubmatch(b.text)
	require.NotNil(b.t, form, "no form in %s", b.text)
	return b.post(html.UnescapeString(form[1]), b.form(typed...))
}

// signedIn checks that signing in has led to the console, and goes on to the page that says who is signed in.
func (b *tab) signedIn(who string) *tab {
	b.t.Helper()
	require.True(b.t, strings.HasSuffix(b.at.Path, "/console/"), "at %s: %s", b.at, b.text)
	return b.open("../sign-in").shows(http.StatusOK, who)
}

func (b *tab) shows(status int, text string) *tab {
	b.t.Helper()
	require.Contains(b.t, b.text, text)
	require.Equal(b.t, status, b.status, b.text)
	return b
}
