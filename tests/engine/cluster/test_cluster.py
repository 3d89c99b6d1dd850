"""A real Dask scheduler and workers, in this process and on loopback."""

import asyncio
import sqlite3
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass

import pytest
from distributed import Client, Scheduler, Worker

import ogive
from ogive.core.moves import ToolCall
from ogive.engine.cluster.queues import opened_queue
from ogive.engine.cluster.worker_task import serve
from ogive.engine.sync_bridge import LoopThread
from testkit.banks import World, bank_of
from testkit.server import FAILURES, Answer, Server, throttled
from testkit.simulated import measure, solving

_LOOPBACK = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}


@dataclass
class Cluster:
    loop: LoopThread
    scheduler: Scheduler
    address: str
    workers: list
    client: Client

    def busy(self):
        return [(worker, task.key) for worker in self.workers for task in list(worker.state.executing)]

    async def run_again(self, key):
        inbox, _, number = key.rpartition("-")
        await self.client.submit(serve, inbox, int(number), pure=False)


@pytest.fixture(scope="module")
def cluster():
    async def start():
        scheduler = await stack.enter_async_context(Scheduler(port=0, **_LOOPBACK))
        address = scheduler.address
        settings = {"nthreads": 3, "memory_limit": 0, **_LOOPBACK}
        started = [await stack.enter_async_context(Worker(address, **settings)) for _ in range(2)]
        client = await stack.enter_async_context(Client(address, asynchronous=True, set_as_default=False))
        return Cluster(loop, scheduler, address, started, client)

    stack = AsyncExitStack()
    with LoopThread() as loop:
        try:
            yield loop.wait(start())
        finally:
            loop.wait(stack.aclose())


def stored(folder, sql):
    with closing(sqlite3.connect(folder / "study.sqlite")) as store:
        return store.execute(sql).fetchall()


def test_the_scheduler_keeps_a_queue_only_while_it_is_open(cluster):
    queues = cluster.scheduler.extensions["queues"].queues

    async def open_and_close():
        async with opened_queue(cluster.client, "passing") as first:
            async with opened_queue(cluster.client, "passing") as second:
                await second.put("letter")
            assert await first.get() == "letter"
        async with asyncio.timeout(10):
            while "passing" in queues:
                await asyncio.sleep(0.01)

    cluster.loop.wait(open_and_close())


def test_a_task_that_runs_again_does_nothing(cluster, tmp_path):
    keys = []

    async def again_and_again(asked):
        keys.extend(key for _, key in cluster.busy() if key.startswith("ogive-"))
        for key in set(keys):  # The one in play, and those that have finished.
            await asyncio.to_thread(cluster.loop.wait, cluster.run_again(key))
        return solving(asked)

    settings = {"trials": 3, "levels": [3], "seed": "twice", "concurrency": 1}
    with Server(again_and_again) as server:
        card = measure(server, tmp_path / "cluster", scheduler=cluster.address, **settings)
    assert len(set(keys)) >= len(server.requests) == 3
    assert stored(tmp_path / "cluster", "SELECT count(*) FROM turns") == [(3,)]
    with Server(solving) as server:
        local = measure(server, tmp_path / "local", **settings)
    assert [(t["case"], t["outcome"]) for t in card.trials] == [
        (t["case"], t["outcome"]) for t in local.trials
    ]


def test_a_file_of_questions_and_its_grader_are_played_on_workers(cluster, tmp_path):
    (tmp_path / "q.csv").write_text("id,prompt,answer,topic\na,One?,1,x\nb,Two?,2,y\n")
    (tmp_path / "check.py").write_text("def grade(reply, answer):\n    return reply == answer")
    family = f"{tmp_path / 'q.csv'}:grader={tmp_path / 'check.py'}"
    with Server(lambda asked: Answer("2")) as server:
        card = measure(server, tmp_path / "study", family, scheduler=cluster.address)
    assert sorted((t["item"], t["topic"], t["score"]) for t in card.trials) == [("a", "x", 0), ("b", "y", 1)]


def test_a_bank_chooses_the_same_questions_on_workers(cluster, tmp_path):
    (tmp_path / "q.csv").write_text("id,prompt,answer\n" + "".join(f"{n},{n}?,{n % 2}\n" for n in range(12)))
    (tmp_path / "bank.json").write_text(bank_of(World(12).players(3)).to_text())
    settings = {"families": tmp_path / "q.csv", "bank": tmp_path / "bank.json", "trials": 9}
    with Server(lambda asked: Answer("1")) as server:
        remote = measure(server, tmp_path / "remote", scheduler=cluster.address, **settings)
        local = measure(server, tmp_path / "local", **settings)
    assert sorted(t["item"] for t in remote.trials) == sorted(t["item"] for t in local.trials)
    assert remote.rows[0]["score"] == pytest.approx(local.rows[0]["score"])
    assert remote.rows[0]["trials"] == 9


def test_the_cap_holds_across_workers(cluster, tmp_path):
    settings = {"max_tokens": 1000, "price": (0, 1000), "budget": 3.5, "levels": [3]}
    with Server(lambda asked: Answer(finish="length")) as server:
        card = measure(server, tmp_path, scheduler=cluster.address, **settings)
    assert len(server.requests) == 3
    assert "spend cap" in card.stopped[0]


def test_a_throttled_call_waits_and_is_sent_again(cluster, tmp_path):
    with Server(lambda asked: solving(asked) if asked.number else throttled(0.2)) as server:
        card = measure(server, tmp_path, scheduler=cluster.address, trials=1, levels=[3])
    assert (len(server.requests), [trial["outcome"] for trial in card.trials]) == (2, ["pass"])


def test_a_fatal_error_stops_the_player(cluster, tmp_path):
    with Server(lambda asked: FAILURES["quota"]) as server:
        card = measure(server, tmp_path, scheduler=cluster.address, concurrency=1)
    assert (len(server.requests), card.trials) == (1, [])
    assert "quota" in card.stopped[0]


def test_a_mistake_that_a_worker_finds_changes_nothing(cluster, tmp_path):
    with pytest.raises(ogive.UsageError, match=r"On the worker tcp://.*Unknown baseline"):
        ogive.run("baseline/wek", out=tmp_path / "study", scheduler=cluster.address)
    assert not (tmp_path / "study").exists()


@pytest.mark.parametrize(
    ("player", "address", "message"),
    [
        ("baseline/weak", "", "Write it as tcp://"),
        ("baseline/weak", "http://127.0.0.1:8787", "Write it as tcp://"),
        (lambda prompt: "", "tcp://127.0.0.1:8786", "python/FILE.py:FUNCTION"),
    ],
)
def test_what_cannot_work_is_refused_before_connecting(tmp_path, player, address, message):
    with pytest.raises(ogive.UsageError, match=message):
        ogive.run(player, out=tmp_path / "study", scheduler=address)
    assert not (tmp_path / "study").exists()


def test_an_outage_leaves_an_episode_open_on_the_coordinator(cluster, tmp_path):
    def checking(asked):
        return Answer(calls=(ToolCall.of("GiveUp" if asked.turn else "Check"),))

    settings = {"families": "constraints", "scheduler": cluster.address, "trials": 2, "concurrency": 1}
    with Server(lambda asked: FAILURES["503"] if 1 <= asked.number < 4 else checking(asked)) as server:
        card = measure(server, tmp_path, retries=0, **settings)
    assert [asked.turn for asked in server.requests if asked.billed] == [0, 0, 1, 1]
    assert (card.stopped, len(card.trials)) == ([], 2)
