// Command lambda is the approval function on AWS Lambda.
package main

import (
	"agentforge/functions/approval"
	"agentforge/functions/platform"
)

func main() { platform.Start(approval.New(platform.Load().Env())) }
