"""Choosing a back end and opening sandboxes on it. There is no falling back to the host."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing, asynccontextmanager

from ogive.core.errors import Fault, UsageError
from ogive.core.moves import Json
from ogive.sandbox.backend import Backend, Unavailable
from ogive.sandbox.bubblewrap import Bubblewrap, namespace_advice
from ogive.sandbox.docker import Docker
from ogive.sandbox.sandbox import Sandbox
from ogive.sandbox.spec import MB, SandboxSpec

_FINDERS: dict[str, Callable[[], Awaitable[Backend]]] = {"bubblewrap": Bubblewrap.find, "docker": Docker.find}
# Access to Docker's daemon amounts to root on its machine, so Docker is used only when it is named.
DEFAULT_BACKEND = "bubblewrap"
OFFER_DOCKER = "To use Docker instead, add --sandbox docker."
# A process keeps to one image, so that a study's condition stays true.
_chosen: dict[str, Backend] = {}


@asynccontextmanager
async def open_sandbox(backend: str | None, spec: SandboxSpec) -> AsyncIterator[Sandbox]:
    """A sandbox on the named back end, or else on bubblewrap. Leaving the block ends all within."""
    async with _opened(await _choose(backend), spec) as sandbox:
        yield sandbox


async def describe(backend: str | None) -> Json:
    """The back end and image, for the condition. Raises UsageError if it does not work."""
    chosen = await _choose(backend)
    return {"sandbox": chosen.name, "image": chosen.image}


async def compile_c(backend: str | None, source: str, flags: Sequence[str] = ("-O2", "-s")) -> bytes:
    """The executable for a C source, built in a sandbox of its own."""
    async with open_sandbox(backend, SandboxSpec(files={"program.c": source})) as sandbox:
        done = await sandbox.execute(["gcc", "program.c", "-o", "program", *flags], timeout=300)
        built = await sandbox.collect(["program"], max_bytes=64 * MB)
    if done.status != 0 or not built.files:
        raise Fault(f"A program for the sandbox would not compile: {done.failure_message()}")
    return built.files["program"].data


async def working(name: str) -> Backend:
    """A back end on which a sandbox has really started. Raises Unavailable."""
    if name not in _chosen:
        backend = await _FINDERS[name]()
        try:
            async with _opened(backend, SandboxSpec()):
                _chosen.setdefault(name, backend)
        except Fault as fault:
            advice = namespace_advice() if name == "bubblewrap" else "Check the image and the daemon."
            raise Unavailable(f"{str(fault).rstrip('.')}. {advice}") from fault
    return _chosen[name]


async def _choose(name: str | None) -> Backend:
    name = name or DEFAULT_BACKEND
    if name not in _FINDERS:
        raise UsageError.unknown("sandbox", name, _FINDERS)
    try:
        return await working(name)
    except Unavailable as cause:
        lines = ["This family needs a sandbox: ogive never runs a player's commands on the host.", str(cause)]
        if name == DEFAULT_BACKEND:
            lines.append(OFFER_DOCKER)
        raise UsageError("\n- ".join(lines)) from None


@asynccontextmanager
async def _opened(backend: Backend, spec: SandboxSpec) -> AsyncIterator[Sandbox]:
    async with aclosing(Sandbox(backend, spec)) as sandbox:
        await sandbox.open()
        yield sandbox
