"""A study that is started from inside a running event loop."""

import asyncio
import os
import signal
import threading

import pytest

import ogive

SETTINGS = {"levels": [1], "trials": 4, "concurrency": 1}


def served_by_this_loop():
    """A player that needs a task and futures of the running loop, as a client with a connection pool does."""
    loop, requests = asyncio.get_running_loop(), asyncio.Queue()

    async def serve():
        while True:
            (await requests.get()).set_result("I cannot say.")

    async def player(prompt):
        reply = loop.create_future()
        requests.put_nowait(reply)
        return await reply

    return player, loop.create_task(serve())


def test_an_awaited_run_lets_a_player_use_the_callers_loop(tmp_path):
    async def main():
        player, _server = served_by_this_loop()
        return await ogive.run_async(player, "digits", out=tmp_path, **SETTINGS)

    assert asyncio.run(main()).rows[0]["outcomes"]["unreadable"] == 4


def test_a_blocking_run_says_why_such_a_player_cannot_work(tmp_path, caplog):
    async def main():
        player, _server = served_by_this_loop()
        return ogive.run(player, "digits", out=tmp_path, **SETTINGS)

    with pytest.warns(RuntimeWarning, match="belongs to another event loop.*run_async") as caught:
        card = asyncio.run(main())
    assert caught[0].filename == __file__
    assert {trial["outcome"] for trial in card.trials} == {"fault"}
    assert "Your event loop is paused" in caplog.text


@pytest.mark.parametrize("awaited", [False, True])
def test_ctrl_c_stops_the_study_at_once_and_it_resumes(tmp_path, awaited):
    calls, resumed = iter(range(100)), threading.Event()

    async def player(prompt):
        if next(calls) == 2:
            os.kill(os.getpid(), signal.SIGINT)
            await asyncio.to_thread(resumed.wait, 20)
        return "I cannot say."

    async def main():
        if not awaited:
            return ogive.run(player, "digits", out=tmp_path, unchanged=True, **SETTINGS)
        try:
            return await ogive.run_async(player, "digits", out=tmp_path, unchanged=True, **SETTINGS)
        finally:
            resumed.set()

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    try:
        with pytest.raises(KeyboardInterrupt):
            asyncio.run(main())
    finally:
        signal.signal(signal.SIGINT, handler)
    resumed.set()
    assert len(ogive.load(tmp_path).trials) == 2
    assert [trial["outcome"] for trial in asyncio.run(main()).trials] == ["unreadable"] * 4
    assert next(calls) == 5
