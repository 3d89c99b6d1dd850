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
from ogive.engine.cluster.tasks import Tasks, Unclaimed
from ogive.engine.cluster.worker_services import Order
from ogive.engine.study_spec import StudySpec
from ogive.engine.trial import MAX_LOSSES, WorkerLost

_log = logging.getLogger("ogive")

_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\da-fA-F:.]+\]):\d{1,5}")
_SECONDS_TO_CONNECT = 8
_SECONDS_FOR_FIRST_WORKER = 3
_SECONDS_OF_PATIENCE = 60  # For a replacement of the last worker, and for a machine that does not answer.
_SECONDS_BETWEEN_LOOKS = 0.5
_SAME_INSTALL = 'Install the same ogive, with the extra "cluster", on every machine.'


@asynccontextmanager
async def opened_pool(address: str, spec: StudySpec) -> AsyncIterator["Pool"]:
    """Raises UsageError unless there are workers, and all of them can play the study alike."""
    async with _connected(address) as client:
        pool = Pool(client, address, spec)
        try:
            await pool.start()
            yield pool
        finally:
            await pool.close()


class Pool:
    def __init__(self, client: Any, address: str, spec: StudySpec) -> None:
        self._client = client
        self._address = address
        self._tasks = Tasks(client)
        self._order = Order(self._tasks.inbox, spec)
        self._agreed: Sequence[Condition] = ()
        self._fit: set[str] = set()
        self._vetting: dict[str, asyncio.Task[None]] = {}  # Every worker that is here, fit or not.
        self._running = asyncio.create_task(first_of(self._tasks.listen(), self._watch()))

    async def start(self) -> None:
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_FOR_FIRST_WORKER):
                    while not await self._client.nthreads():
                        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            if not (workers := sorted(await self._client.nthreads())):
                raise UsageError(
                    f"The scheduler at {self._address} has no workers. Start one: dask worker {self._address}"
                )
            await _check_version("The scheduler", self._client.run_on_scheduler(version, "ogive"))
            await self._agree(workers)
        except (OSError, Stopped, WorkerLost) as error:
            raise UsageError(f"The cluster at {self._address} failed: {error} Check it.") from error

    async def close(self) -> None:
        # Cancelled until they end, since a library on the way may swallow one cancellation.
        ending = asyncio.gather(self._running, *self._vetting.values(), return_exceptions=True)
        while not ending.done():
            ending.cancel()
            await asyncio.wait([ending], timeout=1)
        ending.exception()

    async def ask(
        self, service: str, *arguments: object, offer: Callable[[RpcConnection], Services] | None = None
    ) -> Any:
        """Have any fit worker answer, with `offer` as what it may ask in turn. Raises Lost and Stopped."""
        while True:
            await self._while_connected(self._some_worker())
            link = RpcConnection()
            link.services = offer(link) if offer else {}
            with suppress(Unclaimed):
                work = self._tasks.ask(set(self._fit), link, service, self._order, *arguments)
                return await self._while_connected(work)
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    async def insist(
        self, service: str, *arguments: object, offer: Callable[[RpcConnection], Services] | None = None
    ) -> Any:
        """Likewise, for work that can simply start again on another worker."""
        for _ in range(MAX_LOSSES):
            with suppress(WorkerLost):
                return await self.ask(service, *arguments, offer=offer)
        return await self.ask(service, *arguments, offer=offer)

    async def _agree(self, workers: Sequence[str]) -> None:
        asking = [asyncio.create_task(self._conditions(worker)) for worker in workers]
        try:
            first, *others = [await each for each in asking]
        finally:
            await cancel_all(*asking)
        for worker, conditions in zip(workers[1:], others, strict=True):
            _check_alike(worker, conditions, workers[0], first)
        self._order = replace(self._order, conditions=[condition.id for condition in first])
        self._agreed, self._fit = first, set(workers)

    async def _conditions(self, worker: str) -> Sequence[Condition]:
        async def installed() -> Any:
            return (await self._client.run(version, "ogive", workers=[worker]))[worker]

        await _check_version(f"The worker {worker}", installed())
        order = replace(self._order, conditions=None)
        try:
            conditions: Sequence[Condition] = await self._while_connected(
                self._tasks.ask([worker], RpcConnection(), "conditions", order)
            )
        except UsageError as error:
            raise UsageError(f"On the worker {worker}: {error}") from None
        return conditions

    async def _watch(self) -> NoReturn:
        while True:
            known = set(self._fit)
            # Not `wait_for`, which on Python 3.11 swallows a cancellation that comes with the answer.
            async with asyncio.timeout(_SECONDS_OF_PATIENCE):
                present = set(await self._client.nthreads())
            for worker in sorted(known - present):
                _log.warning("The worker %s has left. Others take up its trials.", worker)
                self._fit.remove(worker)
            self._tasks.keep_to(present)
            self._vetting = {w: task for w, task in self._vetting.items() if w in present or not task.done()}
            for worker in present - self._fit - set(self._vetting) if self._agreed else ():
                self._vetting[worker] = asyncio.create_task(self._admit(worker))
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    async def _admit(self, worker: str) -> None:
        """A worker that joins later is held to the same checks, but cannot stop the run by failing them."""
        try:
            _check_alike(worker, await self._conditions(worker), "the others", self._agreed)
        except Exception as error:
            _log.warning("A new worker is left out. %s", error)
        else:
            self._fit.add(worker)

    async def _some_worker(self) -> None:
        for _ in range(round(_SECONDS_OF_PATIENCE / _SECONDS_BETWEEN_LOOKS)):
            if self._fit:
                return
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        raise Stopped(f"The cluster has no worker left. Start one: dask worker {self._address}")

    async def _while_connected(self, work: Any) -> Any:
        async def cut_off() -> NoReturn:
            await asyncio.wait([self._running])
            raise ConnectionError from self._running.exception()

        try:
            return await first_of(cut_off(), work)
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
        async with asyncio.timeout(_SECONDS_OF_PATIENCE):
            found = await asking
    except ModuleNotFoundError:
        raise UsageError(f"{who} has no ogive. {_SAME_INSTALL}") from None
    except OSError:
        raise UsageError(f"{who} does not answer. Restart it.") from None
    if found != version("ogive"):
        raise UsageError(f"{who} has ogive {found}, and this is {version('ogive')}. {_SAME_INSTALL}")


def _check_alike(worker: str, own: Sequence[Condition], other: str, theirs: Sequence[Condition]) -> None:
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
