mcp_servers:
  database:
    command: some-server
    tools:
      search: {permission: "database:read", escape: {filter: sql}}
commands:
  export: {command: [export-data, "{{args.account}}"], fixed_parameters: [account], env: {ZONE: a}}
  count: {command: [count-rows, "{{args.table}}"]}
agents:
  broken: {env: [ZONE]}
