"""A limit by the minute that names no wait. The limiter is given a minute of one second."""

import asyncio
import time
from functools import partial
from random import Random

from ogive.core.cases import Brief
from ogive.core.errors import Fault
from ogive.core.moves import Move
from ogive.core.player import PlayerContext, View
from ogive.core.settings import Settings
from ogive.engine.calls.caller import Caller
from ogive.engine.calls.rate_limiter import RateLimiter
from ogive.players.model import ModelPlayer
from testkit.server import PLAYERS, Failure, Server
from testkit.simulated import measure, solving

WINDOW = 1.0
LIMITED = Failure(429, "Rate limit reached for tokens per min.", "rate_limit_exceeded")


class NoLog:
    async def open_call(self, call):
        return 0

    async def close_call(self, call, receipt):
        pass


def ask_at_once(calls, limited_for):
    """What came of each call, and when the server was asked."""
    times = []

    def script(asked):
        times.append(time.monotonic())
        return LIMITED if times[-1] < times[0] + limited_for else "Hello."

    async def ask_all():
        player = ModelPlayer(PLAYERS["chat"], Settings(base_url=server.url))
        caller = Caller(player, RateLimiter(calls, window=WINDOW), retries=0)
        call = partial(caller.call, NoLog(), purpose="move")
        async with player.join(PlayerContext(1, Brief("Hi."), call, Random(0), False, None, None)) as mover:
            results = await asyncio.gather(*(mover(View(())) for _ in range(calls)), return_exceptions=True)
        await player.close()
        return results

    with Server(script) as server:
        return asyncio.run(ask_all()), [each - times[0] for each in times]


def test_a_limit_is_waited_out_for_its_whole_window_at_a_slower_pace():
    moves, times = ask_at_once(8, limited_for=WINDOW)
    assert all(isinstance(move, Move) for move in moves)
    assert sum(WINDOW / 2 < each < WINDOW for each in times) <= 3


def test_a_limit_that_never_lifts_is_given_up_only_after_its_window():
    (fault,), times = ask_at_once(1, limited_for=60)
    assert isinstance(fault, Fault)
    assert times[-2] - WINDOW / 4 < WINDOW <= times[-1]


def test_a_run_takes_a_limit_for_no_fault_even_with_no_retries(tmp_path):
    with Server(lambda asked: LIMITED if asked.number < 2 else solving(asked)) as server:
        (trial,) = measure(server, tmp_path, trials=1, retries=0).trials
    assert trial["outcome"] == "pass"
