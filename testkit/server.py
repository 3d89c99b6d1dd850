"""A real HTTP server on loopback that speaks the three model protocols from a script.

with Server(lambda asked: "ANSWER: 4") as server:
    ogive("run", "anthropic/m", "--base-url", server.url, env=KEYS)
"""

import asyncio
import inspect
import json
import threading
from contextlib import suppress
from dataclasses import replace

from aiohttp import web

from ogive.core.moves import ToolCall
from testkit.dialects import DIALECTS
from testkit.exchanges import FAILURES, Answer, Asked, Failure, Raw, throttled
from testkit.strict import Lenient

__all__ = ["FAILURES", "KEYS", "PLAYERS", "Answer", "Failure", "Raw", "Server", "in_turn", "throttled"]

PLAYERS = {"chat": "compatible/scripted", "responses": "openai/scripted", "messages": "anthropic/scripted"}
KEYS = {"OPENAI_API_KEY": "sk-test-openai-0123456789", "ANTHROPIC_API_KEY": "sk-test-anthropic-0123456789"}
_STREAM = {"Content-Type": "text/event-stream"}


def in_turn(*replies):
    """A script that gives these replies in order, and then repeats the last."""
    return lambda asked: replies[min(asked.number, len(replies) - 1)]


def is_probe(asked):
    return asked.prompt.startswith("This is a connection test.")


def pass_probe(asked):
    if asked.tools:
        return "done" if asked.results else Answer(calls=(ToolCall("", asked.tools[0], '{"word": "ready"}'),))
    return Answer("1 2 3 4", finish="length") if "Count" in asked.prompt else "ready"


class Server:
    """`script` takes an Asked and gives text, an Answer, a Failure or a Raw. It may be async.

    Preflight probes go to `probe` and are kept in `probes`; all else goes to `script` and `requests`.
    `strict` is a provider from `testkit.strict`. What it rejects goes to `rejected`, and to no script.
    """

    def __init__(self, script, probe=pass_probe, strict=None, tls=None):
        self._tls = tls  # An SSL context, to serve HTTPS.
        self.script, self.probe, self.strict = script, probe, strict or Lenient()
        self.requests, self.probes, self.rejected = [], [], []
        self.in_flight = self.max_in_flight = 0
        self.errors = []  # Raised by the script. Leaving the block raises the first.

    def billed(self):
        """Input and output tokens of every reply made, probes and broken streams included."""
        bills = [asked.billed for asked in self.probes + self.requests if asked.billed]
        return sum(bill[0] for bill in bills), sum(bill[1] for bill in bills)

    def cost(self, price_in, price_out):
        tokens_in, tokens_out = self.billed()
        return (tokens_in * price_in + tokens_out * price_out) / 1e6

    def __enter__(self):
        ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(ready)), daemon=True)
        self._thread.start()
        ready.wait()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()
        if self.errors:
            raise self.errors[0]

    async def _serve(self, ready):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = web.Server(self._handle, access_log=None, handler_cancellation=True)
        runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=4096, ssl_context=self._tls).start()
        self.root = f"{'https' if self._tls else 'http'}://127.0.0.1:{runner.addresses[0][1]}"
        self.url = f"{self.root}/v1"
        ready.set()
        await self._stop.wait()
        await runner.cleanup()

    async def _handle(self, request):
        if request.method == "GET" and request.path in self.strict.pages():
            return web.json_response(self.strict.pages()[request.path])
        if not self.strict.serves(request.path):
            return web.json_response({"error": {"message": f"No route {request.path}."}}, status=404)
        dialect = DIALECTS[request.path.rpartition("/")[2]]
        data = await request.content.read()
        body = json.loads(data)
        headers = {name.lower(): value for name, value in request.headers.items()}
        asked = Asked(dialect.name, *dialect.read(body), body, headers, dict(request.query), len(data))
        asked.path = request.path
        self.in_flight += 1
        self.max_in_flight = max(self.max_in_flight, self.in_flight)
        try:
            reply = await self._decide(asked)
            if reply.delay:
                await asyncio.sleep(reply.delay)
            return await _respond(request, dialect, asked, reply)
        finally:
            self.in_flight -= 1

    async def _decide(self, asked):
        rejection = self.strict.rejection(asked)
        if rejection:
            self.rejected.append(asked)
            return rejection
        script, log = (self.probe, self.probes) if is_probe(asked) else (self.script, self.requests)
        asked.number = len(log)
        log.append(asked)
        try:
            reply = script(asked)
            reply = await reply if inspect.isawaitable(reply) else reply
        except Exception as error:
            self.errors.append(error)
            return Failure(401, f"The test's script raised {error!r}.")
        reply = Answer(reply) if isinstance(reply, str) else reply
        if isinstance(reply, Answer):
            reply = _completed(reply, asked)
            asked.billed = (reply.input_tokens, reply.output_tokens)
            return self.strict.reply(reply, asked)
        return reply


def _completed(answer, asked):
    written = len(answer.text) + len(answer.reasoning) + sum(len(call.arguments) for call in answer.calls)
    output = written // 4 + 1
    if asked.cap:
        output = asked.cap if answer.finish == "length" else min(output, asked.cap)
    return replace(
        answer,
        calls=tuple(replace(c, id=c.id or f"call_{asked.turn}_{n}") for n, c in enumerate(answer.calls)),
        input_tokens=asked.size // 4 if answer.input_tokens is None else answer.input_tokens,
        output_tokens=output if answer.output_tokens is None else answer.output_tokens,
        model=answer.model or asked.body.get("model", ""),
    )


async def _respond(request, dialect, asked, reply):
    if isinstance(reply, Failure):
        reply = Raw(dialect.error(reply.kind, reply.message), reply.status, reply.headers)
    if isinstance(reply, Raw):
        if isinstance(reply.body, list):
            return web.Response(
                body=_framed(reply.body), status=reply.status, headers=_STREAM | reply.headers
            )
        if isinstance(reply.body, dict):
            return web.json_response(reply.body, status=reply.status, headers=reply.headers)
        return web.Response(body=reply.body, status=reply.status, headers=reply.headers)
    if reply.plain or not asked.body.get("stream"):
        return web.json_response(dialect.whole(reply))
    content, ending = dialect.events(reply, asked.body)
    endings = {"": ending, "cut": [], "error": [dialect.stream_error()]}
    if reply.broken in endings:
        return web.Response(body=_framed(content + endings[reply.broken]), headers=_STREAM)
    return await _misbehave(request, content, reply.broken)


async def _misbehave(request, content, how):
    response = web.StreamResponse(headers=_STREAM)
    await response.prepare(request)
    await response.write(_framed(content))
    if how == "stall":
        await asyncio.Event().wait()
    deltas = _framed([event for event in content if "delta" in json.dumps(event)][-1:]) * 100
    with suppress(ConnectionError):
        while how == "endless":
            await response.write(deltas)
            await asyncio.sleep(0)
    if request.transport:
        request.transport.abort()
    return response


def _framed(events):
    return "".join(map(_frame, events)).encode()


def _frame(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
