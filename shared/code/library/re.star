# Python's re, on RE2.

IGNORECASE, MULTILINE, DOTALL = 2, 8, 16
I, M, S = IGNORECASE, MULTILINE, DOTALL

escape = _quote_regexp

def _source(pattern, flags, frame = "%s"):
    if type(pattern) != "string":
        pattern, flags = pattern.pattern, pattern.flags
    letters = "".join([letter for flag, letter in [(I, "i"), (M, "m"), (S, "s")] if flags & flag])
    return frame % ("(?%s:%s)" % (letters, pattern))

def _match(names, string, offsets):
    def span(group = 0):
        if type(group) == "string" and group in names:
            group = names.index(group)
        if group not in range(len(names)):
            fail("re: no such group: %r" % group)
        return offsets[2 * group], offsets[2 * group + 1]

    def text(group, default = None):
        start, end = span(group)
        return string[start:end] if start >= 0 else default

    def group(first = 0, *more):
        return tuple([text(each) for each in (first,) + more]) if more else text(first)

    return _object(
        "match",
        string = string,
        group = group,
        groups = lambda default = None: tuple([text(i, default) for i in range(1, len(names))]),
        groupdict = lambda default = None: {name: text(name, default) for name in names if name},
        span = span,
        start = lambda group = 0: span(group)[0],
        end = lambda group = 0: span(group)[1],
    )

def _matches(source, string, limit = 0):
    names = _group_names(source)
    return [_match(names, string, offsets) for offsets in _find(source, string, limit or -1)]

def _first(source, string):
    return (_matches(source, string, 1) or [None])[0]

def search(pattern, string, flags = 0):
    return _first(_source(pattern, flags), string)

def match(pattern, string, flags = 0):
    return _first(_source(pattern, flags, r"\A%s"), string)

def fullmatch(pattern, string, flags = 0):
    return _first(_source(pattern, flags, r"\A%s\z"), string)

def finditer(pattern, string, flags = 0):
    return _matches(_source(pattern, flags), string)

def findall(pattern, string, flags = 0):
    found = []
    for offsets in _find(_source(pattern, flags), string, -1):
        texts = [string[offsets[i]:offsets[i + 1]] for i in range(0, len(offsets), 2)]
        found.append(tuple(texts[1:]) if len(texts) > 2 else texts[-1])
    return found

def _replace(source, replacement, string, count = 0):
    names, parts, done = _group_names(source), [], 0
    for offsets in _find(source, string, count or -1):
        parts.append(string[done:offsets[0]])
        parts.append(replacement if type(replacement) == "string" else replacement(_match(names, string, offsets)))
        done = offsets[1]
    return "".join(parts) + string[done:]

def _expand(template, found):
    def unescape(escaped):
        group = escaped.group(1) or escaped.group(2)
        if group:
            return found.group(int(group) if group.isdigit() else group) or ""
        return {"n": "\n", "r": "\r", "t": "\t", "\\": "\\"}.get(escaped.group(3), escaped.group())

    return _replace(r"\\(?:([1-9]\d?)|g<(\w+)>|(.))", unescape, template)

def sub(pattern, repl, string, count = 0, flags = 0):
    expands = type(repl) == "string" and "\\" in repl
    return _replace(_source(pattern, flags), (lambda found: _expand(repl, found)) if expands else repl, string, count)

def split(pattern, string, maxsplit = 0, flags = 0):
    parts, done = [], 0
    for offsets in _find(_source(pattern, flags), string, maxsplit or -1):
        parts.append(string[done:offsets[0]])
        parts.extend([string[offsets[i]:offsets[i + 1]] if offsets[i] >= 0 else None for i in range(2, len(offsets), 2)])
        done = offsets[1]
    return parts + [string[done:]]

def compile(pattern, flags = 0):
    _group_names(_source(pattern, flags))  # a wrong pattern fails here, as in Python

    def method(function):
        return lambda *args, **kwargs: function(pattern, flags = flags, *args, **kwargs)

    functions = dict(search = search, match = match, fullmatch = fullmatch, finditer = finditer, findall = findall, sub = sub, split = split)
    return _object("pattern", pattern = pattern, flags = flags, **{name: method(each) for name, each in functions.items()})
