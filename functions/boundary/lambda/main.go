// Command lambda is the boundary function on AWS Lambda.
package main

import (
	"agentforge/functions/boundary"
	"agentforge/functions/platform"
)

func main() {
	stack := platform.Load()
	platform.Start(boundary.New(stack.CallingEnv(), stack.UserFunctions()))
}
