// Command lambda is the code function on AWS Lambda. Its role grants nothing, so it connects to nothing.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"agentforge/functions/code"
	"agentforge/shared/code/sandbox"
)

func main() {
	sandbox.ServeIfChild()
	lambda.Start(code.Handler{Runner: sandbox.Runner{}}.Handle)
}
