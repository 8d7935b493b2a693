// Command lambda is the agentloop function on AWS Lambda.
package main

import (
	"agentforge/functions/agentloop"
	"agentforge/functions/platform"
	"agentforge/shared/tools/connect"
)

func main() {
	stack := platform.Load()
	platform.Start(agentloop.New(stack.CallingEnv(), connect.New(stack.Lambdas()).WithKnowledge(stack.Knowledge()), stack.UserFunctions()))
}
