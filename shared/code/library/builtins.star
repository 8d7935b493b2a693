# Python's builtins, where Starlark's are missing or differ.

_kind = _starlark.type
_missing = _object("missing")

def format(value, spec = ""):
    return _format(value, spec)

def str(value = ""):
    return _format(value, "")

_types = {"bool": bool, "int": int, "float": float, "string": str, "list": list, "tuple": tuple, "dict": dict, "set": set, "bytes": bytes}

# Starlark's type returns a name, so type(x) == dict would be false without a word.
def type(value):
    return _types.get(_kind(value), _kind(value))

def isinstance(value, types):
    types = types if _kind(types) == "tuple" else (types,)
    return type(value) in types or type(value) == bool and int in types

def sum(items, start = 0):
    for item in items:
        start = start + (int(item) if _kind(item) == "bool" else item)
    return start

def round(number, ndigits = None):
    if ndigits != None and ndigits < 0:
        unit = pow(10, -ndigits)
        return type(number)(round(number / unit) * unit)
    if _kind(number) == "int":
        return number

    # Formatting rounds the exact value, with ties to even, as Python does.
    text = _format(number, ".%df" % (ndigits or 0))
    return int(text) if ndigits == None else float(text)

def pow(base, exponent):
    if _kind(base) != "int" or _kind(exponent) != "int" or exponent < 0:
        return _math.pow(base, exponent)
    if exponent == 0:
        return 1
    root = pow(base, exponent // 2)
    return root * root * (base if exponent % 2 else 1)

def divmod(a, b):
    return a // b, a % b

def map(function, *iterables):
    return [function(*items) for items in zip(*iterables)]

def filter(function, items):
    return [item for item in items if (function or bool)(item)]

def enumerate(items, start = 0):
    return _starlark.enumerate(items, start)

def _with_default(pick):
    def picker(*values, default = _missing, **options):
        if default != _missing and not values[0]:
            return default
        return pick(*values, **options)

    return picker

min = _with_default(_starlark.min)
max = _with_default(_starlark.max)

def print(*values, **options):
    pass

__set__ = set

def __raise__(exception, *details):
    fail(": ".join([exception] + [str(detail) for detail in details]))

def __field__(value, conversion, spec):
    return _format({"!r": repr, "!s": str}[conversion](value) if conversion else value, spec)

def __merged__(*parts):
    merged = {}
    for part in parts:
        merged.update(part)
    return merged

def __first__(items, default = _missing):
    if not items and default == _missing:
        fail("StopIteration")
    return items[0] if items else default
