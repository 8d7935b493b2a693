// Command lambda is the sweep function on AWS Lambda.
package main

import (
	"agentforge/functions/platform"
	"agentforge/functions/sweep"
)

func main() { platform.Start(sweep.Handler{Runs: platform.Load().Runs}.Handle) }
