// Command lambda is the agent function on AWS Lambda.
package main

import (
	"agentforge/functions/agent"
	"agentforge/functions/platform"
	"agentforge/shared/tools/connect"
)

func main() {
	stack := platform.Load()
	platform.Start(agent.New(stack.CallingEnv(), connect.New(stack.Lambdas()).WithKnowledge(stack.Knowledge()), stack.UserFunctions()))
}
