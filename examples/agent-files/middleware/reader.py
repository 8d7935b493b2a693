import re


def before(content: dict, context: dict) -> dict:
    found = re.search(r"#(\d+)", content["parts"][0]["text"])
    if not found:
        raise ValueError("the message names no order")
    context["order"] = found.group(1)
    return content


def after(response: dict, context: dict) -> dict:
    # The number comes from the message itself, so a model cannot get it wrong.
    return {**response, "order": context["order"]}
