# Replies for a run with no key, checkout or network. The token counts are made up.
models:
  plan:
    - tool_calls: [{tool: checkout.grep, arguments: {pattern: shipping}}]
      input_tokens: 1400
      output_tokens: 40
    - json:
        title: Ship orders of $50 or more for free
        approach: shipping() returns 0 from a subtotal of 5000 cents, and the cart page says so.
        steps: [Add the threshold to shipping() in cart.py., Test both sides of it in test_cart.py., Name the offer in index.html.]
        acceptance_criteria: [A cart of $50.00 ships for free., A cart of $49.99 pays $4.99., The cart page names the offer.]
        risks: [The ticket says "over $50"; this plan counts exactly $50 as free.]
      input_tokens: 1600
      output_tokens: 180
  implement:
    - tool_calls:
        - tool: files.edit_file
          arguments: {path: cart.py, edits: [{oldText: return 499, newText: return 0 if subtotal >= 5000 else 499}]}
      input_tokens: 2100
      output_tokens: 90
    - {text: Orders of $50 or more now ship for free., input_tokens: 2300, output_tokens: 20}
  browser_check:
    - tool_calls: [{tool: browser.browser_navigate, arguments: {url: "http://127.0.0.1:8000/"}}]
      input_tokens: 1200
      output_tokens: 30
    - {json: {passed: true, observations: [The cart page says "Free shipping from $50".]}, input_tokens: 1500, output_tokens: 40}
  score:
    - json: {scores: {complete: 1, tested: 0.7, focused: 1}, reasoning: It meets the criteria with little else.}
      input_tokens: 900
      output_tokens: 50
  code_review:
    - {json: {findings: [], summary: Check that exactly $50 should be free.}, input_tokens: 1700, output_tokens: 30}
tools:
  github.issue_read:
    - result: {method: get, issue: {number: 42, title: Free shipping over $50, body: Large orders should not pay for shipping.}}
  checkout.start_branch:
    - result: {sha: 1f0c3b7}
  checkout.grep:
    - result: {text: "cart.py:1:def shipping(subtotal):"}
  files.edit_file:
    - result: {content: Edited cart.py.}
  git.git_add:
    - result: {text: Files staged successfully}
  checkout.run_tests:
    - result: {command: make test, passed: true, output: Ran 3 tests. OK}
  browser.browser_navigate:
    - result: {text: '- paragraph: Free shipping from $50'}
  git.git_diff_staged:
    - result: {text: "Staged changes:\n--- a/cart.py\n+++ b/cart.py\n-    return 499\n+    return 0 if subtotal >= 5000 else 499"}
  git.git_commit:
    - result: {text: Changes committed successfully with hash 8d2e41a}
  checkout.push:
    - result: {sha: 8d2e41a}
  github.create_pull_request:
    - result: {id: "1001", html_url: "https://github.com/acme/shop/pull/43"}
  github.merge_pull_request:
    - result: {merged: true, sha: c97b5f2, message: Pull Request successfully merged}
  github.add_issue_comment:
    - result: {id: "2001", url: "https://github.com/acme/shop/issues/42#issuecomment-2001"}
