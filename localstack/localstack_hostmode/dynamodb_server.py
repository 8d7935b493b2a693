"""MiniStack's DynamoDB engine behind a port. It runs as a script of its own.

It prints its port, and ends when its standard input does. One event loop, on which the engine
never waits, is what makes conditional writes and transactions atomic.
"""

import asyncio
import contextlib
import functools
import gc
import re
import sys

from ministack.core.responses import request_scope
from ministack.services import dynamodb as engine

_CREDENTIAL = re.compile(r"Credential=(?:(\d{12})|[^/]*)/\d*/([^/]+)/")


def _scope(authorization: str) -> tuple[str, str]:
    """Returns the account and the region. As in LocalStack, a key of 12 digits is an account."""
    found = _CREDENTIAL.search(authorization)
    account, region = found.groups() if found else (None, "us-east-1")
    return account or "000000000000", region


async def _answer(reader: asyncio.StreamReader) -> bytes:
    lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")[1:-2]
    pairs = (line.partition(":") for line in lines)
    headers = {name.lower(): value.strip() for name, _, value in pairs}
    body = await reader.readexactly(int(headers["content-length"]))
    with request_scope(*_scope(headers.get("authorization", ""))):
        status, reply_headers, reply = await engine.handle_request("POST", "/", headers, body, {})
    reply_headers["Content-Length"] = len(reply)
    head = "".join(f"{name}: {value}\r\n" for name, value in reply_headers.items())
    return f"HTTP/1.1 {status} \r\n{head}\r\n".encode() + bytes(reply)


async def _serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer), contextlib.suppress(EOFError, ConnectionError):
        while True:
            writer.write(await _answer(reader))
            await writer.drain()


async def main() -> None:
    # The engine counts the whole table after every write; AWS does so every six hours.
    engine._update_counts = lambda table: None
    # A query parses and checks its condition again for each item of the partition.
    engine._tokenize = functools.lru_cache(maxsize=1000)(engine._tokenize)
    gc.set_threshold(100_000)
    server = await asyncio.start_server(_serve, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(main())
