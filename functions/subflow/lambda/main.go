// Command lambda is the subflow function on AWS Lambda.
package main

import (
	"agentforge/functions/platform"
	"agentforge/functions/subflow"
)

func main() { platform.Start(subflow.New(platform.Load().Env())) }
