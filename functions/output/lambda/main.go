// Command lambda is the output function on AWS Lambda.
package main

import (
	"agentforge/functions/output"
	"agentforge/functions/platform"
)

func main() { platform.Start(output.New(platform.Load().Env())) }
