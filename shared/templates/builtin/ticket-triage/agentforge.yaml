mcp_servers:
  github:
    transport: http
    url: https://api.githubcopilot.com/mcp/
    auth: {header: Authorization, value: "Bearer {{secret.GITHUB_TOKEN}}"}
    capabilities: [list_issues, search_issues, issue_read, add_issue_comment, issue_write]
    tools:
      list_issues: {permission: "github:read"}
      search_issues: {permission: "github:read"}
      issue_read: {permission: "github:read"}
      add_issue_comment: {permission: "github:comment"}
      issue_write: {permission: "github:write"}

providers:
  ollama: {base_url: "http://127.0.0.1:11434/v1"}
models:
  ollama/llama3.1:8b: {tier: local}

policy:
  waivers:
    - rule: untrusted_write
      workflow: ticket-triage
      node: publish
      reason: An issue can only choose among three fixed comments on itself. None holds words of its author or of the model.
    - rule: untrusted_write
      workflow: ticket-triage
      node: label
      reason: Besides the labels that a maintainer approved, it only writes back those that the issue already has.
