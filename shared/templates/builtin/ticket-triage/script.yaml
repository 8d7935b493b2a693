# Replies for a run with no token, model or network. The token counts are made up.
models:
  analyse:
    - json:
        summary: Checkout shows a blank page after a coupon is applied.
        category: bug
        priority: high
        missing: [the version, the error message or log]
        duplicate_of: 0
      input_tokens: 520
      output_tokens: 48
tools:
  github.list_issues:
    - result:
        totalCount: 2
        issues:
          - {number: 57, title: Blank page at checkout, body: I apply a coupon and the page goes white., created_at: "2027-01-04T09:12:00Z"}
          - {number: 31, title: Coupons should stack, created_at: "2026-11-20T16:40:00Z"}
  github.search_issues:
    - result: {total_count: 1, items: [{number: 31, title: Coupons should stack, state: open}]}
  github.issue_read:
    - result: {method: get_comments, comments: [{id: 1, body: Same here.}]}
  new_issues[0]/present_labels:github.issue_read: &labels
    - result: {method: get_labels, labels: [{name: customer}], totalCount: 1}
  present_labels:github.issue_read: *labels # when triage-issue.yaml runs alone
  github.add_issue_comment:
    - result: {id: "2001", url: "https://github.com/acme/shop/issues/57#issuecomment-2001"}
  github.issue_write:
    - result: {method: update, issue: {id: "1001", url: "https://github.com/acme/shop/issues/57"}}
