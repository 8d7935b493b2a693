"""Parses each JSONPath once.

jsonpath-ng builds its parser's tables anew for every path, which is most of Step Functions' time.
"""

import functools
import threading
from collections.abc import Callable

import jsonpath_ng
import jsonpath_ng.ext
from jsonpath_ng.ext.parser import ExtendedJsonPathParser
from jsonpath_ng.parser import JsonPathParser


def _cached(parse: Callable[[str], object]) -> Callable[[str], object]:
    lock = threading.Lock()

    @functools.lru_cache(maxsize=10_000)
    def locked(path: str) -> object:
        with lock:
            return parse(path)

    return locked


def cache_parsing() -> None:
    """Must run before Step Functions is loaded, which imports `parse` by name."""
    jsonpath_ng.parse = _cached(JsonPathParser().parse)
    jsonpath_ng.ext.parse = _cached(ExtendedJsonPathParser().parse)
