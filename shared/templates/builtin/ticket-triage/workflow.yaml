name: ticket-triage
description: Looks for new issues in GitHub repositories, and triages each of them once.

triggers:
  - type: schedule
    every: 15m
    # One run for each repository. Set since to the day on which you start, or older open issues get comments too.
    inputs:
      - {repository: acme/shop, since: "2027-01-01"}
    scope: {repository: "{{input.repository}}"}

limits: {max_duration: 2h, max_node_executions: 200}
defaults: {timeout_seconds: 60, on_fail: fail}

nodes:
  watch:
    type: input
    schema:
      type: object
      required: [repository, since]
      additionalProperties: false
      properties:
        repository: {type: string, pattern: '^[\w.-]+/[\w.-]+$', description: "OWNER/NAME on GitHub"}
        since: {type: string, pattern: '^\d{4}-\d\d-\d\d$', description: "Issues opened before this day, in UTC, are left alone"}

  # If this fails, the next tick tries again.
  open_issues:
    type: tool
    tool: github.list_issues
    input_mapping:
      owner: &owner "{{input.repository.split('/')[0]}}"
      repo: &repo "{{input.repository.split('/')[1]}}"
      state: OPEN
      orderBy: CREATED_AT
      direction: DESC
      perPage: 100
    output_mapping:
      oldest_first: "{{result.issues.filter(issue, issue.created_at >= input.since).reverse()}}"

  new_issues:
    type: map
    items: "{{upstream.open_issues.output.oldest_first}}"
    once_per: "{{input.repository.lowerAscii()}}#{{item.number}}"
    # Equal, so that no issue waits for the decision on another. Any further ones go to the next tick.
    max_items: 10
    max_concurrency: 10
    expected_items: 1
    on_item_error: continue
    node:
      type: subflow
      workflow: triage-issue.yaml
      input_mapping:
        owner: *owner
        repo: *repo
        number: "{{item.number}}"
        title: "{{item.title}}"
        body: "{{item.?body.orValue('')}}"

  report:
    type: output
    mapping: {triaged: "{{upstream.new_issues.output.items}}", errors: "{{upstream.new_issues.output.errors}}"}

edges:
  - watch -> open_issues -> new_issues -> report
