"""What pack.toml may say."""

import re
from pathlib import PurePosixPath
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator

REFERENCE, NOTHING, CRASH, EXIT = "reference", "nothing", "crash-early", "exit-early"
_TESTS = ("tests", "test", "test_*.py", "*_test.py", "pyproject.toml", "setup.cfg", "tox.ini")


def _inside(path: str) -> str:
    if not path or path.startswith("/") or ".." in PurePosixPath(path).parts:
        raise ValueError("give a relative path with no '..' in it")
    return str(PurePosixPath(path))


def _step(path: str) -> str:
    if not path.endswith((".patch", ".sh", ".edits")):
        raise ValueError("a step's name must end in .patch, .sh or .edits")
    return _inside(path)


def _pinned(requirement: str) -> str:
    name, _, version = requirement.partition("==")
    if not (name[:1].isalnum() and version) or "*" in version or "\n" in requirement:
        raise ValueError("pin it, as name==version")
    return requirement


def _expression(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"give a regular expression ({error})") from None
    return pattern


_Path = Annotated[str, AfterValidator(_inside)]
_Steps = tuple[Annotated[str, AfterValidator(_step)], ...]
_Pinned = Annotated[str, AfterValidator(_pinned)]
_Name = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class PackSource(_Table):
    git: str = ""
    commit: str = ""
    archive: str = ""
    sdist: _Pinned = ""
    sha256: Annotated[str, StringConstraints(to_lower=True, pattern="^[0-9a-fA-F]{64}$")] = ""
    folder: _Path = ""

    @model_validator(mode="after")
    def _is_pinned(self) -> Self:
        if len([kind for kind in (self.git, self.archive, self.sdist, self.folder) if kind]) != 1:
            raise ValueError("give one of git, archive, sdist and folder")
        if self.git and (len(self.commit) not in (40, 64) or self.commit.strip("0123456789abcdef")):
            raise ValueError("give commit as a full hash, which `git rev-parse HEAD` prints")
        if (self.archive or self.sdist) and not self.sha256:
            raise ValueError("give the file's sha256")
        return self


class Setup(_Table):
    requirements: tuple[_Pinned, ...] = ()
    host_command: str = ""
    steps: _Steps = ()


class PackCheck(_Table):
    command: str = ""
    pytest: str = ""
    differential: bool = False
    seconds: float = Field(300, gt=0)

    @model_validator(mode="after")
    def _runs_one_thing(self) -> Self:
        if bool(self.command) == bool(self.pytest):
            raise ValueError("give either command or pytest")
        return self


class WrongSolution(_Table):
    steps: _Steps = Field(min_length=1)
    fails: tuple[str, ...] = ()


class Plant(_Table):
    code: tuple[_Path, ...] = Field(min_length=1)
    tests: tuple[_Path, ...] = Field(("tests",), min_length=1)
    omit: Annotated[str, AfterValidator(_expression)] = ""
    tries: int = Field(2000, ge=1)
    test_seconds: float = Field(2, gt=0)
    seconds: float = Field(600, gt=0)


class Manifest(_Table):
    source: PackSource
    setup: Setup = Setup()
    environment: dict[_Name, str] = {}
    submit: tuple[_Path, ...] = Field((".",), min_length=1)
    protect: tuple[_Path, ...] = _TESTS
    reference: _Steps = Field(("reference.patch",), min_length=1)
    repeats: int = Field(10, ge=2, le=1000)
    checks: dict[_Name, PackCheck] = {}
    controls: dict[_Name, WrongSolution] = {}
    plant: Plant | None = None

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if not (self.checks or self.plant):
            raise ValueError("there is no check. Add a table such as [checks.NAME], with a command")
        for name, control in self.controls.items():
            if name in (REFERENCE, NOTHING, CRASH, EXIT):
                raise ValueError(f"the audit has a control named {name} of its own. Rename yours")
            for check in control.fails:
                if check not in self.checks:
                    raise ValueError(f"{name} is to fail {check!r}, but the checks are {list(self.checks)}")
        return self

    @property
    def solutions(self) -> dict[str, tuple[str, ...]]:
        """The steps of the reference and of each control."""
        if not self.checks:
            return {}
        return {REFERENCE: self.reference, **{name: each.steps for name, each in self.controls.items()}}

    def for_planting(self) -> Self:
        """Only changes to the code with the bugs are taken, and none to the tests."""
        assert self.plant
        tests = [path for path in self.plant.tests if path not in (".", *self.protect)]
        return self.model_copy(update={"submit": self.plant.code, "protect": (*self.protect, *tests)})
