"""Checks an invoice with what Starlark lacks: exact decimals, dates and exceptions."""

from datetime import date
from decimal import Decimal
from typing import Any


def handler(event: dict[str, Any], _context: object) -> dict[str, Any]:
    invoice = event["value"]
    problems = []
    total = sum(Decimal(str(line)) for line in invoice["lines"])
    if total != Decimal(str(invoice["total"])):
        problems.append(f"The lines add up to {total}.")
    try:
        date.fromisoformat(invoice["due"])
    except ValueError:
        problems.append(f"There is no day {invoice['due']}.")
    return {"passed": not problems, "reasoning": " ".join(problems)}
