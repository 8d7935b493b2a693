package api

import (
	"context"
	"net/http"
	"time"

	"agentforge/functions/api/wire"
	"agentforge/shared/auditlog"
	"agentforge/shared/auth"
)

type auditLogRequest struct {
	Paging
	Actor   string    `query:"actor" maxLength:"600" doc:"A name, or a key's id. It also finds what was done in another's name."`
	Action  string    `query:"action" maxLength:"200" doc:"Such as key.revoked, or key for all of that kind."`
	Subject string    `query:"subject" maxLength:"600"`
	Since   time.Time `query:"since"`
	Until   time.Time `query:"until"`
}

func (s server) addAuditLog() {
	list := operation("list-audit-log", http.MethodGet, "/audit-log", "Read who did what, newest first")
	list.Description = "With a filter a page may be short, or empty, and still have a next."
	route(s, auth.Administer, list, func(ctx context.Context, caller auth.Principal, in *auditLogRequest) (*reply[wire.List[*auditlog.Entry]], error) {
		return page(auditlog.List(ctx, s.Keys.Table, caller.Workspace, auditlog.Filter{
			Actor: in.Actor, Action: in.Action, Subject: in.Subject, Since: in.Since, Until: in.Until, After: in.After, Limit: in.Limit,
		}))
	})
}
