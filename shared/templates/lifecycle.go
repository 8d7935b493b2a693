package templates

import (
	"cmp"
	"context"
	"time"

	"agentforge/shared/auditlog"
	"agentforge/shared/fault"
	"agentforge/shared/secret/vault"
	"agentforge/shared/store"
)

// record is a version while it is changed.
type record struct {
	entry
	contents
}

// change edits a version, and logs the action that edit returns. With none it writes nothing.
// Edit may be called again. It is given a record without a status for a version that does not exist.
func (r *Registry) change(ctx context.Context, workspace, ref string, by auditlog.Author, edit func(*record) (action string, _ error)) (changed record, err error) {
	session := store.NewSession(r.Table)
	err = session.Update(ctx, func(tx *store.Tx) error {
		listed, err := store.Read[entry](ctx, session, entryKey(workspace, ref))
		kept, keptErr := store.Read[contents](ctx, session, contentsKey(workspace, ref))
		if err := cmp.Or(err, keptErr); err != nil {
			return err
		}
		changed = record{*cmp.Or(listed, &entry{}), *cmp.Or(kept, &contents{})}
		action, err := edit(&changed)
		if action == "" || err != nil {
			return err
		}
		tx.Put(entryKey(workspace, ref), changed.entry)
		tx.Put(contentsKey(workspace, ref), changed.contents)
		auditlog.Append(tx, workspace, by.Did(r.Now(), "template."+action, changed.Name, auditlog.Details{"version": changed.Version, "digest": changed.Digest}))
		return nil
	})
	return changed, err
}

func (r *Registry) put(ctx context.Context, workspace string, release Release, value any) (store.Value, error) {
	return store.PutValue(ctx, r.Blobs, workspace+"/templates/"+release.Name, value)
}

func conflict(format string, args ...any) error {
	return fault.New(fault.Validation, "template_conflict", format, args...)
}

// Save keeps a package as a draft, in place of an earlier draft of its version. To save again what is published changes nothing.
func (r *Registry) Save(ctx context.Context, workspace string, files Files, screen vault.Screen, by auditlog.Author) (*Package, error) {
	p, err := Open(files)
	if err != nil {
		return nil, err
	}
	if err := files.refuseSecrets(screen); err != nil {
		return nil, err
	}
	if known, err := r.Versions(ctx, workspace, p.Name); err == nil && known[0].BuiltIn {
		return nil, conflict("%s is built in; give yours another name", p.Name)
	} else if err != nil && !fault.Is(err, "not_found") {
		return nil, err
	}
	value, err := r.put(ctx, workspace, p.Release, files)
	if err != nil {
		return nil, err
	}
	p.SavedBy, p.SavedAt = by.Actor, r.Now()
	_, err = r.change(ctx, workspace, p.Ref(), by, func(v *record) (string, error) {
		switch status := v.at(r.Now()).Status; {
		case status.Usable() && v.Digest == p.Digest:
			return "", nil
		case status.Usable():
			return "", conflict("%s has been published, and never changes; raise its version", p.Ref())
		case status == UnderReview:
			return "", conflict("%s is under review; wait for that to end", p.Ref())
		}
		v.Release, v.contents = p.Release, contents{Files: value}
		return "saved", nil
	})
	if err != nil {
		return nil, err
	}
	return r.Get(ctx, workspace, p.Name, p.Version)
}

// Deprecate hides a published version from searches. Workflows may still name it.
func (r *Registry) Deprecate(ctx context.Context, workspace, name, version, reason string, by auditlog.Author) (*Package, error) {
	release, err := r.release(ctx, workspace, name, version)
	if err != nil {
		return nil, err
	}
	if release.BuiltIn {
		return nil, conflict("%s is built in, and cannot be deprecated", name)
	}
	_, err = r.change(ctx, workspace, release.Ref(), by, func(v *record) (string, error) {
		if status := v.at(r.Now()).Status; !status.Usable() {
			return "", conflict("only a published version can be deprecated, and the status of %s is %s", v.Ref(), status)
		}
		v.Status, v.Deprecation = Deprecated, cmp.Or(reason, v.Deprecation, "no reason was given")
		return "deprecated", nil
	})
	if err != nil {
		return nil, err
	}
	return r.Get(ctx, workspace, name, version)
}

// Submit has a draft reviewed, and returns it published, or as a draft with the reasons. If the reviewer
// cannot be reached, the version stays submitted. One that is published or under review is returned as it is.
func (r *Registry) Submit(ctx context.Context, workspace, name, version string, reviewer Reviewer, by auditlog.Author) (*Package, error) {
	release, err := r.release(ctx, workspace, name, version)
	if err != nil {
		return nil, err
	}
	if !release.BuiltIn {
		// A caller who goes away leaves no review half done.
		if err := r.submit(context.WithoutCancel(ctx), workspace, release, reviewer, by); err != nil {
			return nil, err
		}
	}
	return r.Get(ctx, workspace, name, version)
}

func (r *Registry) submit(ctx context.Context, workspace string, release Release, reviewer Reviewer, by auditlog.Author) error {
	_, err := r.change(ctx, workspace, release.Ref(), by, func(v *record) (string, error) {
		if v.at(r.Now()).Status != Draft {
			return "", nil
		}
		v.Status = Submitted
		return "submitted", nil
	})
	if err != nil {
		return err
	}
	begun, err := r.beginReview(ctx, workspace, release, reviewer.TimeLimit, by)
	if begun == nil || err != nil {
		return err
	}
	var files Files
	if err := begun.Files.Decode(ctx, r.Blobs, &files); err != nil {
		return err
	}
	review, unreached := reviewer.review(ctx, files)
	return cmp.Or(r.endReview(ctx, workspace, begun, review, by), unreached)
}

// beginReview returns nil if the version is not this caller's to review. The report that it leaves stands if the caller dies.
func (r *Registry) beginReview(ctx context.Context, workspace string, release Release, limit time.Duration, by auditlog.Author) (*record, error) {
	deadline, mine := r.Now().Add(limit+2*answerTime), false
	review := Unfinished("it was interrupted; submit the template again")
	review.At = deadline
	interrupted, err := r.put(ctx, workspace, release, review)
	if err != nil {
		return nil, err
	}
	begun, err := r.change(ctx, workspace, release.Ref(), by, func(v *record) (string, error) {
		if mine = v.Status == Submitted; !mine {
			return "", nil
		}
		v.Status, v.Reviews, v.ReviewBy, v.Review = UnderReview, v.Reviews+1, deadline, interrupted
		return "review_begun", nil
	})
	if !mine {
		return nil, err
	}
	return &begun, err
}

// endReview is given no review if none could be begun.
func (r *Registry) endReview(ctx context.Context, workspace string, begun *record, review *Review, by auditlog.Author) error {
	status, action := Submitted, "review_put_off"
	if review != nil {
		if review.At, status, action = r.Now(), Draft, "rejected"; review.Passed {
			status, action = Published, "published"
		}
	}
	report, err := r.put(ctx, workspace, begun.Release, review)
	if err != nil {
		return err
	}
	_, err = r.change(ctx, workspace, begun.Ref(), by, func(v *record) (string, error) {
		if v.Status != UnderReview || v.Reviews != begun.Reviews {
			return "", nil
		}
		v.Status, v.ReviewBy, v.Review = status, time.Time{}, report
		return action, nil
	})
	return err
}
