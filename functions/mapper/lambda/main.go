// Command lambda is the mapper function on AWS Lambda.
package main

import (
	"agentforge/functions/mapper"
	"agentforge/functions/platform"
)

func main() { platform.Start(mapper.New(platform.Load().Env())) }
