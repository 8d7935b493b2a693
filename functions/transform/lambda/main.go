// Command lambda is the transform function on AWS Lambda.
package main

import (
	"agentforge/functions/platform"
	"agentforge/functions/transform"
)

func main() {
	stack := platform.Load()
	platform.Start(transform.New(stack.CallingEnv(), stack.UserFunctions()))
}
