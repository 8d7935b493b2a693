// Command lambda is the input function on AWS Lambda.
package main

import (
	"agentforge/functions/input"
	"agentforge/functions/platform"
)

func main() { platform.Start(input.New(platform.Load().Env())) }
