# What Python's math has beyond Starlark's.

inf = float("inf")
nan = float("nan")
tau = 2 * _math.pi
fmod = _math.mod

def isnan(x):
    return x == nan  # in Starlark, NaN equals itself

def isinf(x):
    return abs(x) == inf

def isfinite(x):
    return not isnan(x) and not isinf(x)

def isclose(a, b, rel_tol = 1e-9, abs_tol = 0.0):
    if not isfinite(a) or not isfinite(b):
        return a == b and not isnan(a)
    return abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol)

def trunc(x):
    return int(x)

def _exact_log(x, base):
    estimate = _math.log(x, base)
    if isfinite(estimate) and _math.pow(base, _math.round(estimate)) == x:
        return _math.round(estimate)
    return estimate

def log2(x):
    return _exact_log(x, 2)

def log10(x):
    return _exact_log(x, 10)

def gcd(a, b):
    return gcd(b, a % b) if b else abs(a)
