"""`agent/NAME`: a program in the episode's sandbox, and the model that ogive calls for it."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from ogive.core.errors import UsageError
from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.core.player import Check, Mover, PaidCall, Player, PlayerContext
from ogive.core.settings import Settings
from ogive.players.agent import paths
from ogive.players.agent.definition import Definition, load_definition, substitute
from ogive.players.agent.folder_snapshot import snapshot
from ogive.players.agent.forwarder import Forwarder
from ogive.players.agent.installation import Installation, Platform
from ogive.players.agent.proxy import Proxy
from ogive.players.agent.session import Session
from ogive.players.agent.step_builder import StepBuilder
from ogive.players.model import ModelPlayer
from ogive.providers.presets import PRESETS
from ogive.sandbox import MB, Process, Sandbox, SandboxedWorld

DUMMY_KEY = "not-a-key"

# The agent's own share, beside what the family allows a player's commands.
_OWN_MEMORY = 1024 * MB
_OWN_PROCESSES = 256


class AgentPlayer(Player):
    kind = "agent"
    paid = True
    resumable = False

    def __init__(self, name: str, settings: Settings, tables: Mapping[str, Json]) -> None:
        self.name = f"agent/{name}"
        self._definition = definition = load_definition(name, tables)
        self._model = model = ModelPlayer(_model_name(self.name, definition, settings.model), settings)
        self.max_tokens, self.tariff = model.max_tokens, model.tariff
        self._protocol = model.endpoint.preset.protocol
        self._backend = settings.sandbox
        self._install_command = f"ogive agents install {'STUDY.toml' if name in tables else name}"
        self._installation = None
        if definition.packages:
            self._installation = Installation.find(definition)
            if not self._installation:
                raise UsageError(f"{self.name} is not installed. Run: {self._install_command}")
        folder = definition.folder
        self._folder = snapshot(folder.expanduser(), model.endpoint.redactor) if folder else None

    def condition(self) -> Json:
        installed, definition = self._installation, self._definition
        return {
            **self._model.condition(),
            "model": self._model.name,
            "agent_version": definition.version or None,
            "agent_definition": fingerprint(definition.model_dump(exclude={"folder"}, exclude_defaults=True)),
            "agent_runtime": f"python {installed.platform.python}" if installed and definition.pip else None,
            "agent_packages": list(installed.packages) if installed else None,
            "agent_folder": self._folder.name if self._folder else None,
        }

    async def preflight(self, call: PaidCall, *, tools: bool) -> Sequence[Check]:
        if self._installation and self._installation.platform != await Platform.of(self._backend):
            fix = f"Run, with the same --sandbox: {self._install_command}"
            return [Check.failed("agent", "It was installed for another sandbox's Python or machine.", fix)]
        return await self._model.preflight(call, tools=tools)

    async def diagnose(self, call: PaidCall) -> Sequence[Check]:
        return await self._model.diagnose(call)

    def learnt(self) -> Json:
        return self._model.learnt()

    def learn(self, lessons: Json) -> None:
        self._model.learn(lessons)

    @asynccontextmanager
    async def join(self, context: PlayerContext) -> AsyncIterator[Mover]:
        if not isinstance(context.world, SandboxedWorld):
            raise UsageError(f"{self.name} needs a terminal, and this family has none. Choose another.")
        began, sandbox = time.monotonic(), context.world.sandbox
        proxy = Proxy(self._protocol, self._definition.allow_fields)
        quota = sandbox.spec.quota
        quota = replace(quota, memory=quota.memory + _OWN_MEMORY, processes=quota.processes + _OWN_PROCESSES)
        await sandbox.reopen_with(mounts=self._mounts(), services={"model": proxy.service}, quota=quota)
        prompt = self._model.wrapped(context.brief.prompt)
        process = await self._start(sandbox, prompt)
        forwarder, steps = Forwarder(self._model, context.call), StepBuilder(self._definition.status_pattern)
        session = Session(process, proxy, forwarder, steps, began)
        context.world.delegate_moves(session.carry_out)
        writing = asyncio.create_task(self._write_prompt(process, prompt))
        try:
            yield session.move
        finally:
            writing.cancel()
            await asyncio.gather(writing, return_exceptions=True)
            await session.close()

    async def close(self) -> None:
        await self._model.close()

    @property
    def _command(self) -> tuple[str, ...]:
        return self._definition.command + self._definition.arguments.get(self._protocol, ())

    def _mounts(self) -> dict[str, Path]:
        mounts = {}
        if self._installation:
            mounts[paths.PACKAGES] = self._installation.folder
        if self._folder:
            mounts[paths.FOLDER] = self._folder
        return mounts

    async def _start(self, sandbox: Sandbox, prompt: str) -> Process:
        definition, values = self._definition, self._placeholders(prompt)
        files = {f"{paths.HOME}/{path}": substitute(text, values) for path, text in definition.home.items()}
        await sandbox.write({f"{paths.HOME}/": "", **files})
        maker = "ANTHROPIC" if self._protocol == "messages" else "OPENAI"
        env = {"HOME": paths.HOME, f"{maker}_BASE_URL": values["base_url"], f"{maker}_API_KEY": DUMMY_KEY}
        env |= {name: substitute(text, values) for name, text in definition.environment.items()}
        program, *arguments = (substitute(word, values) for word in self._command)
        return await sandbox.start([self._expand_star(program), *arguments], environment=env)

    async def _write_prompt(self, process: Process, prompt: str) -> None:
        if not any("{prompt}" in word for word in self._command):
            await process.write(prompt.encode())
        await process.close_input()

    def _placeholders(self, prompt: str) -> dict[str, str]:
        path = "" if self._protocol == "messages" else "/v1"  # Anthropic's SDK adds /v1 itself.
        return {
            "prompt": prompt,
            "model": self._model.name.partition("/")[2],
            "protocol": self._protocol,
            "max_tokens": str(self.max_tokens),
            "base_url": f"http://127.0.0.1:{paths.PORT}{path}",
            "key": DUMMY_KEY,
            "home": paths.HOME,
            "packages": paths.PACKAGES,
            "folder": paths.FOLDER,
            "python": paths.PYTHON if self._definition.pip else "/usr/bin/python3",
        }

    def _expand_star(self, program: str) -> str:
        """The program's path with any star expanded. It stands for the part that names the machine."""
        if self._installation and "*" in program and program.startswith(f"{paths.PACKAGES}/"):
            root = self._installation.folder
            for found in sorted(root.glob(program.removeprefix(f"{paths.PACKAGES}/"))):
                return f"{paths.PACKAGES}/{found.relative_to(root)}"
        return program


def _model_name(agent: str, definition: Definition, model: str | None) -> str:
    choices = [f"{name}/MODEL" for name, preset in PRESETS.items() if preset.protocol in definition.protocols]
    fix = f'Give --model, or model = "..." in a study file, as one of: {", ".join(choices)}.'
    if not model:
        raise UsageError(f"{agent} needs a model to call. {fix}")
    preset = PRESETS.get(model.partition("/")[0])
    if preset is None:
        raise UsageError(f"The model {model!r} names no provider. {fix}")
    if preset.protocol not in definition.protocols:
        raise UsageError(f"{agent} cannot speak the {preset.protocol} protocol of {model}. {fix}")
    return model
