models:
  agent: [{text: A scripted reply.}]
  agentloop: [{text: A scripted reply.}]
tools:
  sample.echo: [{result: {scripted: true}}]
