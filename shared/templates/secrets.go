package templates

import (
	"path"

	"agentforge/shared/fault"
	"agentforge/shared/secret/vault"
	"agentforge/shared/workspace"
)

// refuseSecrets guards a draft too: it is all of a folder, and every member of the workspace can read it.
func (f Files) refuseSecrets(screen vault.Screen) error {
	for _, name := range f.Paths() {
		if err := screen.Refuse(name, f[name]); err != nil {
			return err
		}
		if path.Base(name) != workspace.FileName {
			continue
		}
		if config, _ := workspace.Parse(name, []byte(f[name])); len(config.InClear) > 0 {
			return fault.New(fault.Validation, "secret_in_input", "%s holds a credential in clear, at %s; write {{secret.NAME}} in its place", name, config.InClear[0].Path)
		}
	}
	return nil
}
