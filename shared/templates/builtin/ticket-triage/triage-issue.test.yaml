cases:
  a bug report that lacks details is asked for them, and keeps its labels:
    input: &issue {owner: acme, repo: shop, number: 57, title: Blank page at checkout, body: The page goes white.}
    script: script.yaml
    people: {decide: [approved]}
    expect:
      output_has: {outcome: labelled}
      calls:
        github.add_issue_comment:
          arguments:
            - owner: acme
              repo: shop
              issue_number: 57
              body: "Thanks for the report. To look into it, we need:\n\n- the version\n- the error message or log\n\n_This comment is automatic. A maintainer will take a look._"
        github.issue_write:
          arguments: [{method: update, owner: acme, repo: shop, issue_number: 57, labels: [customer, bug, "priority:high", needs-info]}]

  a duplicate is pointed to its original, and closed:
    input: *issue
    script: script.yaml
    models:
      analyse: [{json: {summary: Wants to use two coupons., category: enhancement, priority: low, missing: [], duplicate_of: 31}}]
    people: {decide: [close]}
    expect:
      path: [issue, discussion, similar, analyse, classify, point_to_original, answer, publish, proposal, decide, close, triaged]
      calls:
        github.issue_write:
          arguments: [{method: update, owner: acme, repo: shop, issue_number: 57, state: closed, state_reason: not_planned}]

  an original that the search did not find is not named, and the maintainer changes the labels:
    input: *issue
    script: script.yaml
    models:
      analyse: [{json: {summary: Asks how coupons work., category: question, priority: low, missing: [], duplicate_of: 9}}]
    people: {decide: [{action: approved, input: {labels: [documentation]}}]}
    expect:
      path: [issue, discussion, similar, analyse, classify, acknowledge, answer, publish, proposal, decide, present_labels, label, triaged]
      calls:
        github.issue_write:
          arguments: [{method: update, owner: acme, repo: shop, issue_number: 57, labels: [customer, documentation]}]

  a vulnerability gets no public comment:
    input: *issue
    script: script.yaml
    models:
      analyse: [{json: {summary: Others' orders can be read., category: security, priority: high, missing: [], duplicate_of: 0}}]
    people: {decide: [rejected]}
    expect:
      path: [issue, discussion, similar, analyse, classify, proposal, decide, triaged]
      output_has: {category: security, outcome: left}
