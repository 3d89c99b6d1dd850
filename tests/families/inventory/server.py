"""A NetBox on loopback for quick tests: the embedded API behind HTTP, with tokens and bulk writes."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

from ogive.families.inventory.netbox.embedded import EmbeddedNetBox
from ogive.families.inventory.netbox.schema import RESOURCES

READER, WRITER = "nbt_reader.secret-to-read", "nbt_writer.secret-to-write"

_KINDS = {spec.path: kind for kind, spec in RESOURCES.items()}
_ACTIONS = {"POST": "create", "PATCH": "update", "DELETE": "delete"}


class NetBox(ThreadingHTTPServer):
    def __init__(self, history=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.history = list(history)
        self.methods = []
        self.refused_kind = None
        self.canned = None  # A status, headers and a body, given in answer to everything.
        self._api, self._replayed = None, None

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def api(self):
        if self._replayed != len(self.history):
            self._api, self._replayed = EmbeddedNetBox(self.history), len(self.history)
        return self._api

    def write(self, action, kind, data):
        """Its ids are unlike an estate's own."""
        data = dict(data)
        number = data.pop("id", None) or 5000 + len(self.history)
        self.history.append({"action": action, "kind": kind, "id": number, "data": data})
        return {"id": number}


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        netbox, address = self.server, urlsplit(self.path)
        netbox.methods.append(self.command)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if netbox.canned:
            return self._reply(*netbox.canned)
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in (READER, WRITER):
            return self._json(403, {"detail": "Invalid v2 token"})
        _, app, plural, *number = address.path.strip("/").split("/")
        kind = _KINDS[f"{app}/{plural}"]
        if self.command == "GET":
            response = netbox.api.get(kind, parse_qsl(address.query), *map(int, number))
            return self._json(response.status, response.body)
        if token != WRITER:
            return self._json(403, {"detail": "You do not have permission to perform this action."})
        if kind == netbox.refused_kind:
            return self._json(400, {"detail": "A custom rule forbids it."})
        return self._json(201, [netbox.write(_ACTIONS[self.command], kind, row) for row in json.loads(body)])

    do_GET = do_POST = do_PATCH = do_DELETE = _serve

    def _json(self, status, value):
        self._reply(status, {}, json.dumps(value).encode())

    def _reply(self, status, headers, body):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
