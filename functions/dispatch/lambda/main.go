// Command lambda is the dispatch function on AWS Lambda.
package main

import (
	"agentforge/functions/dispatch"
	"agentforge/functions/platform"
)

func main() { platform.Start(dispatch.Handler{Runs: platform.Load().Runs}.Handle) }
