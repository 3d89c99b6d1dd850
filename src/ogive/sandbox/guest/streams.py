"""Pipes and sockets. There are no threads here, since a flood of processes would leave room for none."""

import asyncio
import contextlib
import os
from collections.abc import Callable

_CHUNK = 1 << 16
_MAX_PIPE_BYTES = 1 << 20


class Stream:
    """One end of a pipe or a connection, which moves bytes only when asked."""

    def __init__(self, fd: int) -> None:
        os.set_blocking(fd, False)
        self.fd = fd
        self._closed = False
        self._unread = b""
        self._loop = asyncio.get_running_loop()
        self._readable = asyncio.Event()
        self._writable = asyncio.Event()

    async def read(self) -> bytes:
        while not self._closed:
            try:
                return os.read(self.fd, _CHUNK)
            except BlockingIOError:
                await self._until(self._readable, self._loop.add_reader, self._loop.remove_reader)
            except OSError:
                break
        unread, self._unread = self._unread, b""
        return unread

    async def write(self, data: bytes) -> bool:
        """Write the data, and return whether all of it was delivered."""
        rest = memoryview(data)
        while rest and not self._closed:
            try:
                rest = rest[os.write(self.fd, rest) :]
            except BlockingIOError:
                await self._until(self._writable, self._loop.add_writer, self._loop.remove_writer)
            except OSError:
                break
        return not rest

    def finish(self) -> None:
        """Close a pipe whose writers have gone, and keep what is in it for the next `read`."""
        with contextlib.suppress(BlockingIOError):
            self._unread = os.read(self.fd, _MAX_PIPE_BYTES)
        self.close()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._loop.remove_reader(self.fd)
            self._loop.remove_writer(self.fd)
            os.close(self.fd)
            self._readable.set()
            self._writable.set()

    async def _until(
        self, ready: asyncio.Event, watch: Callable[..., object], unwatch: Callable[[int], object]
    ) -> None:
        ready.clear()
        watch(self.fd, ready.set)
        try:
            await ready.wait()
        finally:
            if not self._closed:
                unwatch(self.fd)


class Drain:
    """A pipe that is emptied into `sink` as it fills. Children write to `write_fd`."""

    def __init__(self, sink: Callable[[bytes], None]) -> None:
        self._fd, self.write_fd = os.pipe()
        self._sink = sink
        os.set_blocking(self._fd, False)
        asyncio.get_running_loop().add_reader(self._fd, self.flush)

    def flush(self) -> None:
        with contextlib.suppress(BlockingIOError):
            self._sink(os.read(self._fd, _MAX_PIPE_BYTES))

    def close(self) -> None:
        self.flush()
        asyncio.get_running_loop().remove_reader(self._fd)
        os.close(self._fd)
        os.close(self.write_fd)


class Excerpt:
    """The start and the end of some output."""

    def __init__(self, head: int, tail: int) -> None:
        self.total = 0
        self.head = bytearray()
        self.tail = bytearray()
        self._max_head, self._max_tail = head, tail

    def add(self, data: bytes) -> None:
        self.total += len(data)
        room = self._max_head - len(self.head)
        self.head += data[:room]
        self.tail += data[room:]
        del self.tail[: max(len(self.tail) - self._max_tail, 0)]

    def to_bytes(self) -> bytes:
        omitted = self.total - len(self.head) - len(self.tail)
        if omitted and self.head and self.tail:
            return bytes(self.head + f"\n[{omitted} bytes left out]\n".encode() + self.tail)
        return bytes(self.head + self.tail)
