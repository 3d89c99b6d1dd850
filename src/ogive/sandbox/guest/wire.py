"""Messages between ogive and the supervisor: a JSON object, then raw bytes."""

import json
import struct
from asyncio import StreamReader
from typing import Any

Message = tuple[dict[str, Any], bytes]

_SIZES = struct.Struct("!II")


def pack(head: dict[str, Any], body: bytes = b"") -> bytes:
    encoded = json.dumps(head).encode()
    return _SIZES.pack(len(encoded), len(body)) + encoded + body


async def receive(reader: StreamReader, max_bytes: int = 1 << 33) -> Message:
    """Raises EOFError at the end, and ValueError on nonsense."""
    head_size, body_size = _SIZES.unpack(await reader.readexactly(_SIZES.size))
    if head_size + body_size > max_bytes:
        raise ValueError("The message is too long.")
    return json.loads(await reader.readexactly(head_size)), await reader.readexactly(body_size)
