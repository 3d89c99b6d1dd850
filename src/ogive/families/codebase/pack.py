"""Finds packs and reads them. Reading one downloads nothing and runs none of its code."""

import hashlib
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ogive.core.errors import UsageError
from ogive.core.files import read_text
from ogive.core.json_encoding import fingerprint
from ogive.core.settings import validated
from ogive.families.codebase.manifest import Manifest, Plant
from ogive.families.codebase.source_folder import read_source_folder
from ogive.families.codebase.trees import Tree, encoded, read_folder

MANIFEST, INSTRUCTION, CHECKS = "pack.toml", "instruction.md", "checks"
_BUILT_IN = Path(__file__).parent / "packs"


@dataclass(frozen=True)
class Pack:
    name: str
    given: str  # As the user named it.
    manifest: Manifest
    instruction: str
    checks: Tree
    steps: Mapping[str, bytes]
    home: Path  # The folder that the source's paths start from.
    digest: str  # Of all that decides a verdict.

    @property
    def plant(self) -> Plant:
        assert self.manifest.plant
        return self.manifest.plant

    @property
    def is_built_in(self) -> bool:
        return self.home.is_relative_to(_BUILT_IN)


def read_packs(option: str, *, as_released: bool = False) -> list[Pack]:
    """The fixed tasks that the family's option names: by default, the built-in ones."""
    built_in = _packs_in(_BUILT_IN) | (_packs_in(_BUILT_IN / "version1") if as_released else {})
    packs: list[Pack] = []
    for given in names_in(option) or built_in:
        pack = _find(given, built_in)
        if not pack.manifest.checks:
            raise UsageError(f"The pack {given} has no checks, only [plant]. Write codebase:plant={given}.")
        _require_new(pack, packs)
        packs.append(pack)
    return packs


def read_packs_to_plant(names: Sequence[str]) -> list[Pack]:
    packs: list[Pack] = []
    for given in names:
        pack = _find(given, _packs_in(_BUILT_IN / "to-plant"))
        if not pack.manifest.plant:
            raise UsageError(
                f"The pack {given} does not say where to plant bugs. Add a table [plant], "
                f"or play it as a fixed task with codebase:pack={given}."
            )
        _require_new(pack, packs)
        packs.append(pack)
    return packs


def names_in(option: str) -> list[str]:
    return [part.strip() for part in option.split(",") if part.strip()]


def _require_new(pack: Pack, others: Sequence[Pack]) -> None:
    for other in others:
        if other.name == pack.name or other.digest == pack.digest:
            raise UsageError(f"{other.given} and {pack.given} have the same name or content. Leave one out.")


def built_in_names() -> set[str]:
    return set(_packs_in(_BUILT_IN))


def _packs_in(folder: Path) -> dict[str, Path]:
    return dict(sorted((file.parent.name, file.parent) for file in folder.glob(f"*/{INSTRUCTION}")))


def _find(given: str, built_in: Mapping[str, Path]) -> Pack:
    folder = built_in.get(given) or Path(given).expanduser().resolve()
    if folder.name == MANIFEST:
        folder = folder.parent
    if not (folder / MANIFEST).is_file():
        raise UsageError(
            f"There is no pack {given!r}. Name a folder that holds a {MANIFEST}, or one of "
            f"{', '.join(built_in)}. `ogive pack` starts a new one."
        )
    try:
        return _read(folder, given)
    except UsageError as error:
        raise UsageError(f"In the pack {given}: {error}") from None


def _read(folder: Path, given: str) -> Pack:
    layers = _layers(folder)
    table: dict[str, Any] = {}
    checks: Tree = {}
    for layer, own in reversed(layers.items()):
        table = _merged(table, own)
        checks |= read_folder(layer / CHECKS)
    manifest = validated(Manifest, table, "key")
    instruction = read_text(_nearest(list(layers), INSTRUCTION), "instruction").strip()
    if not instruction:
        raise UsageError(f"{INSTRUCTION} is empty. Write the task in it.")
    names = sorted(set(manifest.setup.steps).union(*manifest.solutions.values()))
    steps = {name: _nearest(list(layers), name).read_bytes() for name in names}
    home = next(layer for layer, own in layers.items() if "source" in own)
    content = [
        manifest.model_dump(
            mode="json", exclude_none=True
        ),  # A pack with no [plant] keeps its released digest.
        instruction,
        encoded(checks),
        {name: hashlib.sha256(data).hexdigest() for name, data in steps.items()},
        encoded(read_source_folder(home / manifest.source.folder)) if manifest.source.folder else None,
    ]
    return Pack(folder.name, given, manifest, instruction, checks, steps, home, fingerprint(content))


def _layers(folder: Path) -> dict[Path, dict[str, Any]]:
    """The pack's own table, and then those of the packs that it extends."""
    layers: dict[Path, dict[str, Any]] = {}
    while folder not in layers:
        try:
            layers[folder] = tomllib.loads(read_text(folder / MANIFEST, "manifest"))
        except tomllib.TOMLDecodeError as error:
            raise UsageError(f"{folder / MANIFEST} is not TOML: {error}. Correct that line.") from None
        if "extends" not in layers[folder]:
            return layers
        folder = (folder / str(layers[folder].pop("extends"))).resolve()
    raise UsageError(f"{folder} extends itself. Remove one `extends`.")


def _merged(base: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """The two tables, joined one level deep. A source is pinned as a whole, so it is replaced."""
    joined = {
        key: base[key] | value
        for key, value in own.items()
        if key != "source" and isinstance(value, dict) and isinstance(base.get(key), dict)
    }
    return {**base, **own, **joined}


def _nearest(folders: Sequence[Path], name: str) -> Path:
    for folder in folders:
        if (folder / name).is_file():
            return folder / name
    raise UsageError(f"There is no file {name}. Write it, or correct its name in {MANIFEST}.")
