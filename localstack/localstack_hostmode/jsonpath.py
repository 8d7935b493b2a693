"""Parses each JSONPath once.

jsonpath-ng builds its parser's tables anew for every path, which was most of Step Functions' time.
"""

import functools
import threading

import jsonpath_ng.ext
from jsonpath_ng.ext.parser import ExtendedJsonPathParser


def cache_parsing() -> None:
    """Must run before Step Functions is loaded, which imports `parse` by name."""
    parser = ExtendedJsonPathParser()
    lock = threading.Lock()

    @functools.lru_cache(maxsize=10_000)
    def parse(path: str) -> object:
        with lock:
            return parser.parse(path)

    jsonpath_ng.ext.parse = parse
