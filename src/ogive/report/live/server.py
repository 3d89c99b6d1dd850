"""Serves the live card on loopback, to whoever has its address.

The page holds the seed and the keys, and other users of the machine can connect too. So every path begins
with a secret. A cookie would not do: a browser sends it to every port of the host.
"""

import asyncio
import errno
import os
import re
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web

from ogive.analysis.example_trials import TrialExcerpt, excerpt
from ogive.core.errors import Stopped, UsageError
from ogive.report.live.updates import LiveCard
from ogive.store.watching import is_running, peeking

_ADDRESS = "127.0.0.1"
# Any port, for a tunnel. Another site that points its name at this machine is refused by that name.
_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_TRIAL = re.compile(r"trials/([0-9]{1,18})")
_PASSAGE_CHARS = 200_000
_STATE_WAIT_SECONDS, _PAGE_WAIT_SECONDS = 0.5, 2.0  # For an update, before answering without it.
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@asynccontextmanager
async def serving(folder: Path, port: int) -> AsyncIterator[str]:
    """Gives the page's address. Port 0 is any free one."""
    site = _Site(LiveCard(folder))
    runner = web.ServerRunner(web.Server(site.handle, access_log=None), shutdown_timeout=0.1)
    await runner.setup()
    try:
        await _listen(runner, port)
        yield f"http://{_ADDRESS}:{runner.addresses[0][1]}/{site.secret}/"
    finally:
        await runner.cleanup()


async def _listen(runner: web.ServerRunner, port: int) -> None:
    try:
        await web.TCPSite(runner, _ADDRESS, port).start()
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0).lower()
        raise UsageError(
            f"Cannot serve on port {port}: {cause}. Give another --port, or leave it out for a free one."
        ) from None


class _Site:
    def __init__(self, card: LiveCard) -> None:
        self.secret = secrets.token_urlsafe(24)
        self._card = card

    async def handle(self, request: web.BaseRequest) -> web.Response:
        response = self._refusal(request)
        if response is None:
            response = await self._answer(request.path)
        response.headers.update(_HEADERS)
        return response

    def _refusal(self, request: web.BaseRequest) -> web.Response | None:
        host = request.headers.get("Host", "")
        if not _HOST.fullmatch(host):
            return web.Response(status=403, text="Use the address that `ogive view` printed.")
        if request.method not in ("GET", "HEAD"):
            return web.Response(status=405, text="This server only reads.", headers={"Allow": "GET, HEAD"})
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            return web.Response(status=403, text="Another site may not read this.")
        given = request.path[1:].partition("/")[0].encode(errors="replace")
        if not secrets.compare_digest(given, self.secret.encode()):
            return web.Response(status=404, text="Use the whole address that `ogive view` printed.")
        return None

    async def _answer(self, path: str) -> web.Response:
        _, slash, name = path[1:].partition("/")
        if not slash:
            return web.Response(status=302, headers={"Location": f"/{self.secret}/"})
        if name == "":
            # The first reader waits for the first card, so that an address with a view in it works.
            await self._card.update(_PAGE_WAIT_SECONDS if self._card.read_at else None)
            return self._page()
        if name == "page":
            return self._page()
        if name == "state":
            await self._card.update(_STATE_WAIT_SECONDS)
            return web.json_response(self._state())
        if trial := _TRIAL.fullmatch(name):
            return await self._transcript(int(trial[1]))
        return web.Response(status=404, text="There is no such page.")

    def _page(self) -> web.Response:
        return web.Response(body=self._card.page.html, content_type="text/html", charset="utf-8")

    def _state(self) -> dict[str, object]:
        card = self._card
        return {
            "version": card.page.version,
            "running": is_running(card.folder),
            "read_at": card.read_at,
            "problem": card.problem,
        }

    async def _transcript(self, number: int) -> web.Response:
        try:
            found = await asyncio.to_thread(_read_transcript, self._card.folder, number)
        except (UsageError, Stopped, OSError) as error:
            return web.Response(status=404, text=str(error))
        return web.json_response(found._asdict())


def _read_transcript(folder: Path, number: int) -> TrialExcerpt:
    with peeking(folder) as store:
        _, trial = store.trial(number)
        return excerpt(store, trial, _PASSAGE_CHARS)
