import json


def before(content: dict, context: dict) -> dict:
    context["order"] = json.loads(content["parts"][0]["text"])["order"]
    return content


def after(response: str, context: dict) -> str:
    return f"{response} (Order {context['order']})"
