lambdas:
  check_invoice: {function: agentforge-user-check-invoice}
