# An evaluator in full Python: handler.py, deployed as a Lambda of your own. docs/code.md has the commands.
name: invoice-check
description: Passes an invoice whose lines add up, and whose due date exists.
defaults: {timeout_seconds: 30, on_fail: fail}

nodes:
  invoice:
    type: input
    schema: {type: object, required: [lines, total, due]}
  check:
    type: evaluator
    function: {lambda: check_invoice}
  accepted:
    type: output
    mapping: {accepted: true}
  returned:
    type: output
    mapping: {accepted: false, reason: "{{upstream.check.output.reasoning}}"}

edges:
  - invoice -> check -> accepted
  - check.fail -> returned
