# Arguments of github/github-mcp-server 2.3.0 and @playwright/mcp, as their published schemas have them. The stand-ins refuse any other.
github:
  list_issues:
    required: [owner, repo]
    properties:
      <<: &repository {owner: &text {type: string}, repo: *text}
      state: {enum: [OPEN, CLOSED]}
      orderBy: {enum: [CREATED_AT, UPDATED_AT, COMMENTS]}
      direction: {enum: [ASC, DESC]}
      perPage: &perPage {type: number, minimum: 1, maximum: 100}
  search_issues:
    required: [query]
    properties: {<<: *repository, query: *text, perPage: *perPage}
  issue_read:
    required: [method, owner, repo, issue_number]
    properties:
      <<: *repository
      method: {enum: [get, get_comments, get_sub_issues, get_labels]}
      issue_number: &number {type: number}
      perPage: *perPage
  issue_write:
    required: [method, owner, repo]
    properties:
      <<: *repository
      method: {enum: [create, update]}
      issue_number: *number
      labels: {type: array, items: *text}
      state: {enum: [open, closed]}
      state_reason: {enum: [completed, not_planned, duplicate]}
  add_issue_comment:
    required: [owner, repo, issue_number]
    properties: {<<: *repository, issue_number: *number, body: {type: string, minLength: 1}}
  create_pull_request:
    required: [owner, repo, title, head, base]
    properties: {<<: *repository, title: *text, body: *text, head: *text, base: *text}
  merge_pull_request:
    required: [owner, repo, pullNumber]
    properties: {<<: *repository, pullNumber: *number, expectedHeadSha: *text, merge_method: {enum: [merge, squash, rebase]}}
browser:
  browser_navigate:
    required: [url]
    properties: {url: *text}
