cases:
  a billing ticket is looked up and approved:
    input: {account: A-1001, text: I was charged twice.}
    models:
      classify: [{json: {intent: billing}, input_tokens: 96, output_tokens: 6}]
      draft: [{text: We have refunded the second charge., input_tokens: 118, output_tokens: 27}]
    tools:
      crm.lookup: [{result: {plan: Team}}]
    people:
      review: [{action: approved, actor: lead}]
    expect:
      path: [ticket, classify, route, account, draft, review, reply]
      output: {text: We have refunded the second charge., approved_by: lead}
      calls:
        crm.lookup: {arguments: [{account: A-1001}]}
      cost_usd: 0.0000519

  three rejections give up:
    input: {account: A-1001, text: Where is the manual?}
    models:
      classify: [{json: {intent: other}}]
      draft: [{text: Look for it.}]
    people:
      review: [{action: rejected, comment: Be friendlier.}, rejected, rejected]
    expect:
      path: [ticket, classify, route, draft, review, redo, draft, review, redo, draft, review, redo, give_up]
      output: {text: null}
      calls: {draft: 3, crm.lookup: 0}
