package versions

import (
	"context"

	"agentforge/shared/jsonvalue"
	"agentforge/shared/series"
	"agentforge/shared/store"
	"agentforge/shared/workflow"
)

// system is AgentForge's own workflows. They are a series apart, so no route lists, reads or activates them.
func (s *Service) system(workspace string) series.Series[Head, Version, *Head] {
	return series.Series[Head, Version, *Head]{Table: s.Table, Workspace: workspace, Kind: "_system#workflow"}
}

// Install returns the number of a version of one of AgentForge's own workflows. It saves one unless the latest is the same.
func (s *Service) Install(ctx context.Context, workspace, name, configPath, text string) (int, error) {
	version := &Version{Workflow: name, Digest: "sha256:" + jsonvalue.Hash(text), CreatedAt: s.Now(), ConfigPath: configPath}
	latest, _, err := s.system(workspace).Versions(ctx, name, "", 1)
	if err != nil {
		return 0, err
	}
	if len(latest) > 0 && latest[0].Digest == version.Digest && latest[0].ConfigPath == configPath {
		return latest[0].Number, nil
	}
	if version.Source, err = store.PutValue(ctx, s.Blobs, workspace+"/workflows/"+name, workflow.Source{Name: name, Text: []byte(text)}); err != nil {
		return 0, err
	}
	err = s.system(workspace).Append(ctx, name, func(_ *store.Tx, head *Head) (*Version, error) {
		version.Number = head.Latest
		return version, nil
	})
	return version.Number, err
}

func (s *Service) getSystem(ctx context.Context, workspace, name string, number int) (version *Version, source workflow.Source, err error) {
	if version, err = s.system(workspace).Version(ctx, name, number); err == nil {
		err = version.Source.Decode(ctx, s.Blobs, &source)
	}
	source.System = true
	return version, source, err
}
