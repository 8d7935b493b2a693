// Command lambda is the builder function on AWS Lambda.
package main

import (
	"agentforge/functions/builder"
	"agentforge/functions/platform"
)

func main() {
	stack := platform.Load()
	platform.Start(builder.New(stack.CallingEnv(), stack.Lambdas(), stack.Function("tool")))
}
