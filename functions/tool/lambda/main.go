// Command lambda is the tool function on AWS Lambda.
package main

import (
	"agentforge/functions/platform"
	"agentforge/functions/tool"
	"agentforge/shared/tools/mcpclient"
)

func main() { platform.Start(tool.New(platform.Load().CallingEnv(), mcpclient.NewPool())) }
