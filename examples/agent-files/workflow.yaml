# Two agents in a row. Each has its own file, and its middleware under middleware/.
name: order-desk
type: sequential
description: Reads a customer's message, and answers it
limits: {max_cost_usd: 0.05}
agents: [reader, responder]
