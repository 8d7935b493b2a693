# The branches of one issue are tested in triage-issue.test.yaml.
cases:
  a new issue is answered and labelled, and an old one is left alone:
    input: &shop {repository: acme/shop, since: "2027-01-01"}
    script: script.yaml
    people: {"new_issues[0]/decide": [approved]}
    expect:
      output: {triaged: [{issue: 57, category: bug, outcome: labelled, decided_by: tester}], errors: []}
      calls: {github.add_issue_comment: 1}

  a tick that finds nothing asks no model:
    input: *shop
    tools: {github.list_issues: [{result: {totalCount: 0, issues: []}}]}
    expect:
      path: [watch, open_issues, new_issues, report]
      output: {triaged: [], errors: []}

  no issue waits for the decision on another:
    input: {repository: acme/shop, since: "2026-01-01"}
    script: script.yaml
    people: {"new_issues[1]/decide": [close]}
    expect:
      waiting: ["new_issues[0]/decide"]
      calls: {github.add_issue_comment: 2, github.issue_write: 1}
