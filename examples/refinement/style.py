import re


def run(value: dict, context: dict) -> dict:
    problems = []
    words = len(value["text"].split())
    if words > 40:
        problems.append(f"It has {words} words; use at most 40.")
    for word in re.findall(r"\b(revolutionary|seamless|blazing)\b", value["text"], re.I):
        problems.append(f"Do not say {word}.")
    return {"passed": not problems, "reasoning": " ".join(problems)}
