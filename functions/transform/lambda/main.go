// Command lambda is the transform function on AWS Lambda.
package main

import (
	"agentforge/functions/platform"
	"agentforge/functions/transform"
)

func main() { platform.Start(transform.New(platform.Load().Env())) }
