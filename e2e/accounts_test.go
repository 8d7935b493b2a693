package e2e

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// atOnce makes requests together, and counts the statuses.
func atOnce(count int, request func(i int) response) map[int]int {
	var group sync.WaitGroup
	var mutex sync.Mutex
	statuses := map[int]int{}
	for i := range count {
		group.Go(func() {
			status := request(i).status
			mutex.Lock()
			defer mutex.Unlock()
			statuses[status]++
		})
	}
	group.Wait()
	return statuses
}

func TestTheFirstOwnerComesFromALinkThatWorksOnce(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	replaced, link := s.invite("", "owner"), s.invite("", "owner")
	require.True(t, strings.HasPrefix(link, s.url+"/join/"), link)
	newTab(t).open(replaced).shows(http.StatusGone, "has expired or was withdrawn")

	b := newTab(t).open(link).open(link).shows(http.StatusOK, "as owner")
	b.submit("email", "Owner@Example.com", "password", "short").shows(422, "12 to 256 characters")
	b.submit("password", goodPassword).signedIn("as owner@example.com, with the role owner")
	newTab(t).open(link).shows(http.StatusGone, "has been used")
	s.post("/invitations", object{"role": "owner"}).problem(t, http.StatusConflict, "already_exists")

	b.submit().shows(http.StatusOK, "<h1>Sign in")
	b.open(s.url+"/sign-in?next=//example.com/").submit("workspace", s.me().Workspace, "email", "owner@example.com", "password", otherPassword).shows(401, "is wrong")
	b.submit("password", goodPassword).signedIn("with the role owner")
	require.Equal(t, s.url+"/sign-in", b.at.String(), "next leads only to this server")

	stored := s.stored()
	for _, secret := range []string{goodPassword, otherPassword, path.Base(link)} {
		require.NotContains(t, stored, secret)
	}
}

func TestAnInvitationIsUsedOnceAndOnlyWhileItsMakerCouldMakeIt(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	admin := s.member("admin@example.com", "admin")
	require.Contains(t, admin.post("/invitations", object{"email": "a@example.com", "role": "owner"}).problem(t, 403, "forbidden"), "needs the role owner,")
	admin.post("/invitations", object{"role": "owner"}).problem(t, 403, "forbidden")
	admin.post("/invitations", object{"email": "not an address", "role": "viewer"}).problem(t, 422, "invalid_request")
	admin.post("/invitations", object{"email": "ADMIN@example.com", "role": "viewer"}).problem(t, 409, "already_exists")

	link := admin.invite("a@example.com", "editor", "finance")
	require.Equal(t, map[int]int{http.StatusCreated: 1, http.StatusGone: 3}, atOnce(4, func(int) response { return s.accept(link, goodPassword) }))
	me := s.sessionOf(s.signIn(s.me().Workspace, " A@example.com", goodPassword)).me()
	require.Equal(t, []any{"a@example.com", "editor", []string{"finance"}}, []any{me.Name, me.Role, me.Groups})

	keyID, key := s.newKey("owner")
	revoked, byKey, byAdmin := s.invite("b@example.com", "viewer"), s.as(key).invite("c@example.com", "admin"), admin.invite("d@example.com", "admin")
	s.remove("/invitations/" + strings.Split(path.Base(revoked), "_")[2]).succeeds(t)
	s.remove("/keys/" + keyID).succeeds(t)
	s.remove("/members/admin@example.com").succeeds(t)
	for _, link := range []string{revoked, byKey, byAdmin} {
		s.accept(link, goodPassword).problem(t, http.StatusGone, "invalid_link")
	}
}

func TestASessionFollowsItsMember(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	const email = "ed+it@example.com"
	workspace, first := s.me().Workspace, s.member(email, "editor")
	second := s.sessionOf(s.signIn(workspace, email, goodPassword))
	require.NotContains(t, s.stored(), first.key)
	first.get("/members").succeeds(t)
	s.send(http.MethodPatch, "/members/"+email, object{"role": "viewer"}).succeeds(t)
	first.get("/members").problem(t, 403, "forbidden")

	first.remove("/sessions/current").succeeds(t)
	first.get("/me").problem(t, 401, "unauthorized")
	change := func(current string) response {
		return second.send(http.MethodPut, "/me/password", object{"current_password": current, "new_password": otherPassword})
	}
	change("not the password").problem(t, 422, "wrong_password")
	var changed principal
	change(goodPassword).into(t, http.StatusOK, &changed)
	second.get("/me").problem(t, 401, "unauthorized")
	s.signIn(workspace, email, goodPassword).problem(t, 401, "invalid_credentials")
	require.Equal(t, email, s.as(changed.Token).me().Name)

	reset := linkIn(t, s.post("/members/"+email+"/reset", nil))
	s.as(changed.Token).get("/me").problem(t, 401, "unauthorized")
	s.signIn(workspace, email, otherPassword).problem(t, 401, "invalid_credentials")
	last := s.sessionOf(s.accept(reset, goodPassword))
	require.Equal(t, "viewer", last.me().Role)

	s.remove("/members/" + email).succeeds(t)
	s.signIn(workspace, email, goodPassword).problem(t, 401, "invalid_credentials")
	s.member(email, "viewer")
	last.get("/me").problem(t, 401, "unauthorized")
}

func TestNobodyOutranksThemselvesAndAnOwnerRemains(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	one, admin := s.member("one@example.com", "owner"), s.member("admin@example.com", "admin")
	s.remove("/members/one@example.com").problem(t, http.StatusConflict, "last_owner")
	one.send(http.MethodPatch, "/members/one@example.com", object{"role": "admin"}).problem(t, http.StatusConflict, "last_owner")

	s.member("two@example.com", "owner")
	ownersKey, _ := s.newKey("owner")
	early := linkIn(t, admin.post("/members/"+s.member("rising@example.com", "viewer").me().Name+"/reset", nil))
	s.send(http.MethodPatch, "/members/rising@example.com", object{"role": "owner"}).succeeds(t)
	s.accept(early, goodPassword).problem(t, http.StatusGone, "invalid_link")
	for _, refused := range []response{
		admin.send(http.MethodPatch, "/members/admin@example.com", object{"role": "owner"}),
		admin.send(http.MethodPatch, "/members/one@example.com", object{"role": "viewer"}),
		admin.remove("/members/one@example.com"), admin.post("/members/one@example.com/reset", nil),
		admin.post("/keys", object{"name": "mine", "role": "owner"}), admin.remove("/keys/" + ownersKey),
	} {
		require.Contains(t, refused.problem(t, 403, "forbidden"), "needs the role owner,")
	}
	owners := []string{"one", "two", "rising"}
	require.Equal(t, map[int]int{http.StatusOK: 2, http.StatusConflict: 1}, atOnce(3, func(i int) response { return s.remove("/members/" + owners[i] + "@example.com") }))
}

func TestSignInIsThrottledAlikeWithAndWithoutAnAccount(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	workspace, member := s.me().Workspace, s.member("known@example.com", "viewer")
	require.Equal(t, s.signIn(workspace, "known@example.com", "wrong").body, s.signIn(workspace, "unknown@example.com", "wrong").body)
	for _, email := range []string{"known@example.com", "unknown@example.com"} {
		require.Equal(t, map[int]int{401: 4, 429: 4}, atOnce(8, func(i int) response { return s.signIn(workspace, email, fmt.Sprint("wrong ", i)) }))
	}
	s.restart()
	refused := s.signIn(workspace, "KNOWN@example.com", goodPassword)
	require.Contains(t, refused.problem(t, http.StatusTooManyRequests, "too_many_attempts"), "try again in 1")
	require.NotEmpty(t, refused.header.Get("Retry-After"))
	onPage := newTab(t).open(s.url+"/sign-in?workspace="+workspace).submit("email", "known@example.com", "password", goodPassword)
	require.NotEmpty(t, onPage.shows(http.StatusTooManyRequests, "try again in 1").header.Get("Retry-After"))
	s.as(member.key).get("/me").succeeds(t)
	require.Len(t, s.auditLog("action=session.refused"), 10)

	nowhere := "no-such-" + workspace
	s.signIn(nowhere, "known@example.com", goodPassword).problem(t, 401, "invalid_credentials")
	require.Equal(t, map[int]int{401: 4, 429: 4}, atOnce(8, func(int) response { return s.signIn(nowhere, "known@example.com", "wrong") }))
	s.signIn(workspace, goodPassword, "typed into the wrong field").problem(t, 401, "invalid_credentials")
	require.NotContains(t, s.stored(), goodPassword)
}

func TestACookieChangesNothingWithoutItsToken(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	s.member("admin@example.com", "admin")
	credentials := object{"workspace": s.me().Workspace, "email": "admin@example.com", "password": goodPassword, "cookie": true}
	s.as("").post("/sessions", credentials, "Sec-Fetch-Site", "cross-site").problem(t, 403, "forbidden")
	answer, session := s.as("").post("/sessions", credentials), principal{}
	answer.into(t, http.StatusCreated, &session)
	require.Empty(t, session.Token, "no script gets to see it")
	cookie, err := http.ParseSetCookie(answer.header.Get("Set-Cookie"))
	require.NoError(t, err)
	require.True(t, cookie.HttpOnly && cookie.SameSite == http.SameSiteLaxMode && strings.HasSuffix(s.url+"/", cookie.Path), cookie)

	send := func(method, path string, headers ...string) response {
		return s.send(method, path, `{"name": "mine"}`, append(headers, "Authorization", "", "Cookie", cookie.Name+"="+cookie.Value, "Content-Type", "text/plain")...)
	}
	var me principal
	s.get("/me", "Authorization", "", "Cookie", cookie.Name+"="+cookie.Value).into(t, http.StatusOK, &me)
	require.Equal(t, session.CSRF, me.CSRF)
	send(http.MethodPost, "/keys").problem(t, 403, "forbidden")
	send(http.MethodPost, "/keys", "Agentforge-CSRF", "wrong").problem(t, 403, "forbidden")
	send(http.MethodPost, "/keys", "Agentforge-CSRF", me.CSRF, "Sec-Fetch-Site", "same-site").problem(t, 403, "forbidden")
	require.Equal(t, http.StatusForbidden, send(http.MethodPost, "/sign-out").status)
	require.Equal(t, http.StatusCreated, send(http.MethodPost, "/keys", "Agentforge-CSRF", me.CSRF, "Sec-Fetch-Site", "same-origin").status)
	require.Contains(t, send(http.MethodDelete, "/sessions/current", "Agentforge-CSRF", me.CSRF).header.Get("Set-Cookie"), "Max-Age=0")
	send(http.MethodPost, "/keys", "Agentforge-CSRF", me.CSRF).problem(t, 401, "unauthorized")
}

func TestAnAdminsKeyCannotMakeItselfAPerson(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	const provider = "oidc: {issuer: 'https://login.example.com', client_id: a, roles: {approver: [finance]}}"
	key, admin := s.withRole("admin"), s.member("admin@example.com", "admin")
	for _, refused := range []response{
		key.post("/invitations", object{"email": "lead@example.com", "role": "approver"}), key.post("/members/admin@example.com/reset", nil),
		key.send(http.MethodPatch, "/members/admin@example.com", object{"groups": []string{"finance"}}), key.send(http.MethodPut, "/workspace", provider),
	} {
		require.Contains(t, refused.problem(t, 403, "forbidden"), "an admin who has signed in")
	}
	admin.configure(provider)
	key.configure(provider + "\ndefaults: {timeout_seconds: 5}")
}

func TestKeysAreListedAndRevoked(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	var made struct{ ID, Key, Role string }
	s.post("/keys", object{"name": "ci"}).into(t, http.StatusCreated, &made)
	require.Equal(t, []string{"runner", "runner"}, []string{made.Role, s.as(made.Key).me().Role})
	s.post("/keys", object{"name": "lead@example.com"}).problem(t, 422, "invalid_request")
	s.post("/keys", object{"name": "old", "expires_at": "2020-01-01T00:00:00Z"}).problem(t, 422, "invalid_request")
	s.remove("/keys/" + made.ID).succeeds(t)
	require.Contains(t, s.as(made.Key).get("/me").problem(t, 401, "unauthorized"), "revoked")

	ownID, own := s.newKey("owner")
	s.as(own).remove("/keys/"+ownID).problem(t, http.StatusConflict, "last_owner")
	var listed []string
	for after := ""; ; {
		var page struct {
			Items []struct{ Name, Status string }
			Next  string
		}
		answer := s.get("/keys?limit=1&after=" + after)
		answer.into(t, http.StatusOK, &page)
		require.NotRegexp(t, "af_|hash", string(answer.body))
		if listed, after = append(listed, page.Items[0].Name+":"+page.Items[0].Status), page.Next; after == "" {
			break
		}
	}
	require.Equal(t, []string{"ci:revoked", "the owner:active"}, listed[len(listed)-2:])
}

func TestOfTwoOwnersKeysThatRevokeEachOtherOneStays(t *testing.T) {
	t.Parallel()
	s := newBareStack(t)
	for range 10 {
		var ids, keys [2]string
		for i := range ids {
			ids[i], keys[i] = s.newKey("owner")
		}
		require.Equal(t, map[int]int{200: 1, 401: 1}, atOnce(2, func(i int) response { return s.as(keys[i]).remove("/keys/" + ids[1-i]) }))
	}
}
