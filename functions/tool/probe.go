package tool

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"agentforge/shared/step"
	"agentforge/shared/tools/connect"
	"agentforge/shared/tools/toolport"
)

// prober answers connection tests, and leaves every other payload to the node's function.
type prober struct {
	lambda.Handler
	env     *step.Env
	servers *connect.Connector
}

func (p prober) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	var probe toolport.Probe
	if json.Unmarshal(payload, &probe) != nil || probe.Op != toolport.ProbeOp {
		return p.Handler.Invoke(ctx, payload)
	}
	config, secrets, err := p.env.Resources(ctx, probe.Workspace, probe.ConfigPath)
	if err != nil {
		return nil, err
	}
	if len(probe.Servers) == 0 {
		probe.Servers = config.ServerNames()
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(probe.Seconds*float64(time.Second)))
	defer cancel()
	reports := make([]toolport.Report, len(probe.Servers))
	var group sync.WaitGroup
	for i, server := range probe.Servers {
		group.Go(func() { reports[i] = p.servers.Probe(ctx, probe.Workspace, config, secrets, server) })
	}
	group.Wait()
	return json.Marshal(reports)
}
