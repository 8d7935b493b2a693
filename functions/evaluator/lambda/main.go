// Command lambda is the evaluator function on AWS Lambda.
package main

import (
	"agentforge/functions/evaluator"
	"agentforge/functions/platform"
)

func main() {
	stack := platform.Load()
	platform.Start(evaluator.New(stack.CallingEnv(), stack.UserFunctions()))
}
