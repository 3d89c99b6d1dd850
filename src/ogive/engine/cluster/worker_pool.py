"""The workers that a run may use: only those that would play under the very same conditions."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import replace
from importlib.metadata import version
from typing import Any, NoReturn

from distributed import Client

from ogive.core.errors import Stopped, UsageError
from ogive.core.study_records import Condition
from ogive.engine.cluster.rpc import RpcConnection, Services, cancel_all, first_of
from ogive.engine.cluster.task_dispatcher import TaskDispatcher, Unclaimed
from ogive.engine.cluster.worker_services import RunInfo
from ogive.engine.study_spec import StudySpec
from ogive.engine.trial import MAX_LOSSES, WorkerLost

_log = logging.getLogger("ogive")

_Offer = Callable[[RpcConnection], Services]

_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\da-fA-F:.]+\]):\d{1,5}")
_SECONDS_TO_CONNECT = 8
_SECONDS_FOR_FIRST_WORKER = 3
_TIMEOUT_SECONDS = 60  # For a replacement of the last worker, and for a machine that does not answer.
_POLL_SECONDS = 0.5
_SAME_INSTALL = 'Install the same ogive, with the extra "cluster", on every machine.'


@asynccontextmanager
async def opened_pool(address: str, spec: StudySpec) -> AsyncIterator["WorkerPool"]:
    """A scheduler's workers. Raises UsageError unless there are some, and all plan the same conditions."""
    async with _connected(address) as client:
        pool = WorkerPool(client, address, spec)
        try:
            await pool.start()
            yield pool
        finally:
            await pool.close()


class WorkerPool:
    def __init__(self, client: Any, address: str, spec: StudySpec) -> None:
        self._client = client
        self._address = address
        self._tasks = TaskDispatcher(client)
        self._run = RunInfo(self._tasks.inbox, spec)
        self._agreed: Sequence[Condition] = ()
        self._accepted: set[str] = set()
        self._checks: dict[str, asyncio.Task[None]] = {}  # Of the workers that joined later.
        self._running = asyncio.create_task(first_of(self._tasks.listen(), self._watch()))

    async def start(self) -> None:
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_FOR_FIRST_WORKER):
                    while not await self._client.nthreads():
                        await asyncio.sleep(_POLL_SECONDS)
            workers = sorted(await self._client.nthreads())
            if not workers:
                raise UsageError(
                    f"The scheduler at {self._address} has no workers. Start one: dask worker {self._address}"
                )
            await _check_version("The scheduler", self._client.run_on_scheduler(version, "ogive"))
            await self._check_first_workers(workers)
        except (OSError, Stopped, WorkerLost) as error:
            raise UsageError(f"The cluster at {self._address} failed: {error} Check it.") from error

    async def close(self) -> None:
        # Cancelled until they end, since a library on the way may swallow one cancellation.
        ending = asyncio.gather(self._running, *self._checks.values(), return_exceptions=True)
        while not ending.done():
            ending.cancel()
            await asyncio.wait([ending], timeout=1)
        ending.exception()

    async def ask(self, service: str, *arguments: object, offer: _Offer | None = None) -> Any:
        """Call a service on any accepted worker, which may call `offer`'s. Raises WorkerLost and Stopped."""
        while True:
            await self._while_connected(self._wait_for_worker())
            rpc = RpcConnection()
            if offer:
                rpc.services = offer(rpc)
            with suppress(Unclaimed):
                work = self._tasks.ask(set(self._accepted), rpc, service, self._run, *arguments)
                return await self._while_connected(work)
            await asyncio.sleep(_POLL_SECONDS)

    async def ask_retrying(self, service: str, *arguments: object, offer: _Offer | None = None) -> Any:
        """Like `ask`, for work that can start again on another worker if its own is lost."""
        for _ in range(MAX_LOSSES):
            with suppress(WorkerLost):
                return await self.ask(service, *arguments, offer=offer)
        return await self.ask(service, *arguments, offer=offer)

    async def _check_first_workers(self, workers: Sequence[str]) -> None:
        asking = [asyncio.create_task(self._conditions(worker)) for worker in workers]
        try:
            first, *others = [await each for each in asking]
        finally:
            await cancel_all(*asking)
        for worker, conditions in zip(workers[1:], others, strict=True):
            _check_same(worker, conditions, workers[0], first)
        self._run = replace(self._run, conditions=[condition.id for condition in first])
        self._agreed, self._accepted = first, set(workers)

    async def _conditions(self, worker: str) -> Sequence[Condition]:
        async def installed() -> Any:
            return (await self._client.run(version, "ogive", workers=[worker]))[worker]

        await _check_version(f"The worker {worker}", installed())
        run = replace(self._run, conditions=None)
        try:
            conditions: Sequence[Condition] = await self._while_connected(
                self._tasks.ask([worker], RpcConnection(), "conditions", run)
            )
        except UsageError as error:
            raise UsageError(f"On the worker {worker}: {error}") from None
        return conditions

    async def _watch(self) -> NoReturn:
        while True:
            known = set(self._accepted)
            # Not `wait_for`, which on Python 3.11 swallows a cancellation that comes with the answer.
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                present = set(await self._client.nthreads())
            for worker in sorted(known - present):
                _log.warning("The worker %s has left. Others take up its trials.", worker)
                self._accepted.remove(worker)
            self._tasks.abandon_lost(present)
            self._checks = {w: task for w, task in self._checks.items() if w in present or not task.done()}
            if self._agreed:
                for worker in present - self._accepted - set(self._checks):
                    self._checks[worker] = asyncio.create_task(self._check_new_worker(worker))
            await asyncio.sleep(_POLL_SECONDS)

    async def _check_new_worker(self, worker: str) -> None:
        """Check a worker that joined later. If it fails, it is left out and the run goes on."""
        try:
            _check_same(worker, await self._conditions(worker), "the others", self._agreed)
        except Exception as error:
            _log.warning("A new worker is left out. %s", error)
        else:
            self._accepted.add(worker)

    async def _wait_for_worker(self) -> None:
        for _ in range(round(_TIMEOUT_SECONDS / _POLL_SECONDS)):
            if self._accepted:
                return
            await asyncio.sleep(_POLL_SECONDS)
        raise Stopped(f"The cluster has no worker left. Start one: dask worker {self._address}")

    async def _while_connected(self, work: Any) -> Any:
        async def disconnected() -> NoReturn:
            await asyncio.wait([self._running])
            raise ConnectionError from self._running.exception()

        try:
            return await first_of(disconnected(), work)
        except Exception as error:
            if isinstance(error, OSError) or self._client.status != "running":
                raise Stopped(f"The scheduler at {self._address} no longer answers.") from error
            raise


@asynccontextmanager
async def _connected(address: str) -> AsyncIterator[Any]:
    if not _ADDRESS.fullmatch(address):
        raise UsageError(f"Cannot read the scheduler's address {address!r}. Write it as tcp://HOST:8786.")
    try:
        client = await Client(address, asynchronous=True, set_as_default=False, timeout=_SECONDS_TO_CONNECT)
    except Exception as error:
        cause = str(error.__cause__ or error).rpartition(">: ")[2].rstrip(".") or "no answer"
        raise UsageError(
            f"Cannot reach a Dask scheduler at {address} ({cause}). "
            "Check the address, that `dask scheduler` runs there, and any TLS settings."
        ) from None
    # Dask logs a traceback for a message to a lost scheduler, and on closing while it tries to reconnect.
    with _silenced("distributed.batched"):
        try:
            yield client
        finally:
            with _silenced("distributed.client"), suppress(OSError):
                await asyncio.wait_for(client.close(), _SECONDS_TO_CONNECT)


@contextmanager
def _silenced(logger: str) -> Iterator[None]:
    log = logging.getLogger(logger)
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled


async def _check_version(who: str, asking: Any) -> None:
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            found = await asking
    except ModuleNotFoundError:
        raise UsageError(f"{who} has no ogive. {_SAME_INSTALL}") from None
    except OSError:
        raise UsageError(f"{who} does not answer. Restart it.") from None
    if found != version("ogive"):
        raise UsageError(f"{who} has ogive {found}, and this is {version('ogive')}. {_SAME_INSTALL}")


def _check_same(worker: str, own: Sequence[Condition], other: str, theirs: Sequence[Condition]) -> None:
    if [condition.id for condition in own] == [condition.id for condition in theirs]:
        return
    differences = {
        f"{name} is {one.get(name)}, not {another.get(name)}": None
        for one, another in zip(map(_described, own), map(_described, theirs), strict=False)
        for name in {**one, **another}
        if one.get(name) != another.get(name)
    }
    raise UsageError(
        f"The worker {worker} differs from {other}: {'; '.join(differences) or 'it plans other rows'}. "
        "Trials under different conditions must not mix, so set up every worker alike."
    )


def _described(condition: Condition) -> dict[str, Any]:
    return {"player": condition.player, "family": condition.family, **condition.distinctions()}
