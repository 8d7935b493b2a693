// Command lambda is the console function on AWS Lambda.
package main

import (
	"net/http"
	"os"

	"github.com/aws/aws-lambda-go/lambda"

	"agentforge/functions/console"
	"agentforge/functions/gateway"
)

func main() {
	routes := http.NewServeMux()
	console.AddTo(routes)
	lambda.Start(gateway.Proxy{Handler: routes, PublicURL: os.Getenv("AGENTFORGE_PUBLIC_URL")}.Handle)
}
