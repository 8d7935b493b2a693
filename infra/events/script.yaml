models:
  agent: [{text: A scripted reply.}]
tools:
  sample.echo: [{result: {scripted: true}}]
