// Command lambda is the router function on AWS Lambda.
package main

import (
	"agentforge/functions/platform"
	"agentforge/functions/router"
)

func main() { platform.Start(router.New(platform.Load().CallingEnv())) }
