// Command lambda is the approve function on AWS Lambda.
package main

import (
	"agentforge/functions/approve"
	"agentforge/functions/gateway"
	"agentforge/functions/platform"
)

func main() {
	stack := platform.Load()
	stack.Runs.Secrets = stack.Vault()
	platform.Start(gateway.Proxy{Handler: approve.Handler{Env: stack.CallingEnv(), Links: stack.Links()}}.Handle)
}
