// Command lambda is the retry function on AWS Lambda.
package main

import (
	"agentforge/functions/platform"
	"agentforge/functions/retry"
)

func main() { platform.Start(retry.New(platform.Load().Env())) }
