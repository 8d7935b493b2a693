mcp_servers:
  crm:
    command: crm
    tools:
      lookup: {permission: "crm:read"}
      refund: {permission: "crm:write"}
  erp:
    command: erp
    trust: trusted
    tools:
      rates: {permission: "erp:read"}
      book: {permission: "erp:create"}
      wipe: {permission: "erp:delete"}
  root: {command: root, trust: trusted, capabilities: [all], tools: {all: {permission: "*:*"}}}
lambdas:
  pure: {function: pure}
  peek: {function: peek, permission: "site:read"}
  deploy: {function: deploy, permission: "site:release"}
providers:
  ollama: {base_url: "http://127.0.0.1:11434/v1"}
models:
  ollama/small: {tier: local}
  ollama/huge: {input_per_mtok: 0, output_per_mtok: 0, tier: frontier}
  openai/dear: {input_per_mtok: 4, output_per_mtok: 20}
  openai/fair: {input_per_mtok: 4, output_per_mtok: 19.99}
  openai/tame: {input_per_mtok: 4, output_per_mtok: 50, tier: balanced}
  openai/round: {input_per_mtok: 1, output_per_mtok: 10}
