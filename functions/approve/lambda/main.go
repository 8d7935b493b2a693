// Command lambda is the approve function on AWS Lambda.
package main

import (
	"agentforge/functions/approve"
	"agentforge/functions/gateway"
	"agentforge/functions/platform"
)

func main() {
	stack := platform.Load().WithQueue()
	platform.Start(gateway.Proxy{Handler: approve.Handler{Runs: stack.Runs, Links: stack.Links()}}.Handle)
}
