cases:
  a feature is merged, with its evidence:
    input: &served {repository: acme/shop, branch: free-shipping, ticket: 42, preview_url: "http://127.0.0.1:8000/"}
    scope: &scope {repository: acme/shop, branch: free-shipping, ticket: "42"}
    script: script.yaml
    people: {go_ahead: [approved], human_review: [approved]}
    expect:
      output_has:
        delivered: true
        pull_request: https://github.com/acme/shop/pull/43
        evidence:
          test: {tests: {passed: true}, browser: {passed: true}}
          review: {score: 0.9, approved_by: tester}
          release: {merged_as: c97b5f2}
      calls:
        checkout.push: {arguments: [{branch: free-shipping, parent: 1f0c3b7}]}
        github.merge_pull_request:
          arguments: [{owner: acme, repo: shop, pullNumber: 43, expectedHeadSha: 8d2e41a, merge_method: squash}]

  a merge that GitHub refuses waits for a person, and is tried again:
    input: &unserved {repository: acme/shop, branch: free-shipping, ticket: 42}
    scope: *scope
    script: script.yaml
    tools:
      github.merge_pull_request:
        - error: Required status check "build" is in progress.
        - result: {merged: true, sha: c97b5f2}
    people: {go_ahead: [approved], human_review: [approved], merge: [retry]}
    expect:
      output_has: {delivered: true}
      calls: {browser_check: 0, github.create_pull_request: 1, github.merge_pull_request: 2}

  three plans are rejected, and nothing is built:
    input: *unserved
    scope: *scope
    script: script.yaml
    people: {go_ahead: [&smaller {action: rejected, comment: Make it smaller.}, *smaller, *smaller]}
    expect:
      output: {delivered: false, reason: No plan was approved.}
      calls: {implement: 0}

  a plan is abandoned:
    input: *unserved
    scope: *scope
    script: script.yaml
    people: {go_ahead: [abandon]}
    expect:
      path: [request, ticket, start_branch, plan, go_ahead, not_delivered]

  the tests and then the browser check fail until the fixes are used up:
    input: *served
    scope: *scope
    script: script.yaml
    models:
      browser_check: [{json: {passed: false, observations: [The page does not name the offer.]}}]
    tools:
      checkout.run_tests:
        - result: {command: make test, passed: false, output: "FAIL: 499 != 0"}
        - result: {command: make test, passed: true, output: OK}
    people: {go_ahead: [approved]}
    expect:
      output: {delivered: false, reason: The change did not pass its tests or its browser check.}
      calls: {checkout.run_tests: 4, browser_check: 3, git.git_commit: 0}

  the judge, the agent and the person each send it back until the reworks are used up:
    input: *unserved
    scope: *scope
    script: script.yaml
    models:
      score:
        - json: {scores: {complete: 1, tested: 0, focused: 1}, reasoning: It adds no test.}
        - json: {scores: {complete: 1, tested: 1, focused: 1}, reasoning: It is complete.}
      code_review:
        - json: {findings: [{file: cart.py, problem: A refund makes the subtotal negative., blocking: true}], summary: One bug.}
        - json: {findings: [{file: cart.py, problem: The threshold could have a name., blocking: false}], summary: Sound.}
    people:
      go_ahead: [approved]
      human_review: [&rename {action: rejected, comment: Name the threshold.}, *rename]
    expect:
      output: {delivered: false, reason: The change did not pass review.}
      calls: {score: 4, code_review: 3, git.git_commit: 0, checkout.push: 0}

  a change is abandoned:
    input: *unserved
    scope: *scope
    script: script.yaml
    people: {go_ahead: [approved], human_review: [abandon]}
    expect:
      output: {delivered: false, reason: The reviewer abandoned the change.}
      calls: {git.git_commit: 0}
