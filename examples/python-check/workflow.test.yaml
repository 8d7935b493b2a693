# The Lambda is scripted, so these cases test the workflow and not handler.py.
cases:
  an invoice that adds up is accepted:
    input: {lines: [0.10, 0.20], total: 0.30, due: "2027-01-31"}
    tools:
      lambda.check_invoice: [{result: {passed: true, reasoning: ""}}]
    expect:
      path: [invoice, check, accepted]
      output: {accepted: true}

  one with no such day is returned:
    input: {lines: [0.10, 0.20], total: 0.30, due: "2027-02-30"}
    tools:
      lambda.check_invoice: [{result: {passed: false, reasoning: There is no day 2027-02-30.}}]
    expect:
      path: [invoice, check, returned]
      output: {accepted: false, reason: There is no day 2027-02-30.}
      calls: {lambda.check_invoice: 1}
