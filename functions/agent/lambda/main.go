// Command lambda is the agent function on AWS Lambda.
package main

import (
	"agentforge/functions/agent"
	"agentforge/functions/platform"
	"agentforge/shared/tools/mcpclient"
)

func main() { platform.Start(agent.New(platform.Load().CallingEnv(), mcpclient.NewPool())) }
