"""What an agent is: its packages, and how to start it."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, field_validator

from ogive.core.errors import UsageError
from ogive.core.moves import Json
from ogive.core.settings import validated
from ogive.players.agent.presets import AGENTS
from ogive.providers.presets import ProtocolName

_Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
_Variable = Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")]
_Package = Annotated[str, Field(pattern=r"^[^-\x00][^\x00]*$")]  # Never an option of the installer's.
_MERGED = ("environment", "home")


class Definition(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    command: tuple[_Text, ...] = Field(min_length=1)
    protocols: tuple[ProtocolName, ...] = Field(min_length=1)
    arguments: dict[ProtocolName, tuple[_Text, ...]] = {}  # They follow the command, for that protocol alone.
    environment: dict[_Variable, _Text] = {}
    home: dict[_Text, str] = {}  # The text of files in the agent's home folder, by path.
    version: _Text = ""
    pip: tuple[_Package, ...] = ()
    npm: tuple[_Package, ...] = ()
    folder: Path | None = None
    status_pattern: str | None = None  # Its one group finds the exit status in a command's result.
    allow_fields: tuple[str, ...] = ()  # Request fields that the user knows to add nothing to the bill.

    @field_validator("home")
    @classmethod
    def _within_home(cls, files: dict[str, str]) -> dict[str, str]:
        for path in map(PurePosixPath, files):
            if path.is_absolute() or ".." in path.parts or not path.name:
                raise ValueError("Each path must name a file within the home folder")
        return files

    @field_validator("status_pattern")
    @classmethod
    def _has_one_group(cls, pattern: str) -> str:
        try:
            groups = re.compile(pattern).groups
        except re.error as error:
            raise ValueError(f"It is not a regular expression ({error})") from None
        if groups != 1:
            raise ValueError("It needs exactly one group, around the number")
        return pattern

    @property
    def packages(self) -> dict[str, list[str]]:
        """The packages to install, by installer."""
        wanted = {"pip": self.pip, "npm": self.npm}
        return {
            installer: [substitute(name, {"version": self.version}) for name in names]
            for installer, names in wanted.items()
            if names
        }


def load_definition(name: str, tables: Mapping[str, Json]) -> Definition:
    """An agent's definition: its table in a study file, over the preset that it names or is named after."""
    if name not in tables and name not in AGENTS:
        raise UsageError.unknown("agent", name, {**AGENTS, **tables})
    table = {key.replace("-", "_"): value for key, value in tables.get(name, {}).items()}
    preset = table.pop("preset", name)
    if preset != name and preset not in list(AGENTS):
        raise UsageError.unknown("agent preset", str(preset), AGENTS)
    base = AGENTS.get(preset, {})
    for key in _MERGED:
        if isinstance(table.get(key), Mapping):
            table[key] = {**base.get(key, {}), **table[key]}
    return validated(Definition, {**base, **table}, f"[agents.{name}] setting")


def substitute(text: str, values: Mapping[str, str]) -> str:
    """The text with each known {name} replaced. Other braces stay, so that JSON and code need no escapes."""
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), text)
