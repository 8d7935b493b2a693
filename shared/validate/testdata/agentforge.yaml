mcp_servers:
  database:
    command: some-server
    tools:
      search: {permission: "database:read", escape: {filter: sql}}
