mcp_servers:
  crm:
    transport: stdio
    command: ../../bin/example-crm # ./crm, which `make build` builds
    tools:
      lookup: {permission: "crm:read"}
