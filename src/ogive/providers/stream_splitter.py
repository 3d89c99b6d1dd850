"""Splits a response body into JSON documents, in linear time, however it is chunked."""


class StreamSplitter:
    """Reads server-sent events, or one plain JSON body from a server that does not stream.

    The first byte decides which, since servers mislabel both.
    """

    def __init__(self) -> None:
        self.plain_json: bool | None = None
        self._pending = bytearray()
        self._data: list[bytes] = []
        self._data_bytes = 0
        self._after_return = False

    @property
    def buffered_bytes(self) -> int:
        """Bytes held for a document that has not ended."""
        return len(self._pending) + self._data_bytes

    def feed(self, chunk: bytes) -> list[bytes]:
        if self.plain_json is None:
            chunk = chunk.lstrip(b"\xef\xbb\xbf \t\r\n")
            if not chunk:
                return []
            self.plain_json = chunk.startswith((b"{", b"["))
        if self.plain_json:
            self._pending += chunk
            return []
        if self._after_return:
            chunk = chunk.removeprefix(b"\n")
        self._after_return = chunk.endswith(b"\r")
        end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1
        if not end:
            self._pending += chunk
            return []
        lines = (bytes(self._pending) + chunk[:end]).splitlines()
        self._pending = bytearray(chunk[end:])
        return self._documents(lines)

    def close(self) -> list[bytes]:
        """The documents that are left once the body has ended."""
        rest, self._pending = bytes(self._pending), bytearray()
        return [rest] if self.plain_json else self._documents([rest, b""])

    def _documents(self, lines: list[bytes]) -> list[bytes]:
        documents = []
        for line in lines:
            if line.startswith(b"data:"):
                self._data.append(line[5:])
                self._data_bytes += len(line)
            elif not line and self._data:
                documents.append(b"\n".join(self._data).strip())
                self._data, self._data_bytes = [], 0
        return [document for document in documents if document]
