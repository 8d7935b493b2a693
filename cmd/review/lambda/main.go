// Command lambda is the review function on AWS Lambda. It lies here because it carries a whole embedded runtime,
// for a template's cases. Its role grants nothing, so it connects to nothing.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"agentforge/cmd/agentforge/templatecheck"
	"agentforge/functions/review"
	"agentforge/shared/code/sandbox"
)

func main() {
	sandbox.ServeIfChild()
	review.ServeIfChild(templatecheck.Run)
	lambda.Start(review.Handler{})
}
