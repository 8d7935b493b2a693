cases:
  a keyword matches in any case:
    input: {text: Please send my INVOICE again.}
    expect:
      output: {route: billing, reason: the text has the keyword "invoice"}
      cost_usd: 0

  a phrase matches across lines:
    input: {text: "The export is not\n  working."}
    expect:
      output_has: {route: technical}

  a question about a demo goes to sales:
    input: {text: Can I get a demo?}
    expect:
      output_has: {route: sales}

  the first route wins:
    input: {text: I get an error when I ask for a refund.}
    expect:
      output_has: {route: billing}

  a part of a word is no match:
    input: {text: Thanks for the debugging tips.}
    expect:
      output_has: {route: other}
