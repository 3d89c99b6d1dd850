"""The family: bugs planted on a dial, or with the option `pack`, fixed tasks."""

from typing import Any

from pydantic import Field, model_validator

from ogive.core.family import Family, Options
from ogive.families.codebase.fixed_tasks import CodebaseV1, FixedTasks
from ogive.families.codebase.pack import names_in
from ogive.families.codebase.planted.family import PlantedBugs
from ogive.families.codebase.planted.levels import LEVELS, TOP, top_with
from ogive.families.codebase.world import COMMAND_SECONDS
from ogive.families.terminal import describe_terminal_limits


class CodebaseOptions(Options):
    plant: str = Field(
        "cgull,rope,networkx,ezdxf,pyomo",
        description="The packs to plant bugs in, built in or your own, joined by commas. "
        "Levels to 12 use the first, and higher ones add the others.",
    )
    top: int = Field(TOP, ge=1, le=TOP, description="The highest level. A small pack needs a lower one.")
    pack: str = Field(
        "", description="Play fixed tasks instead: built-in packs or paths of your own, joined by commas."
    )

    @model_validator(mode="after")
    def _names_one_kind(self) -> "CodebaseOptions":
        if self.pack and self.model_dump(exclude_defaults=True).keys() != {"pack"}:
            raise ValueError("pack plays fixed tasks, so leave out plant and top, or else pack")
        return self

    @model_validator(mode="after")
    def _has_packs_for_its_levels(self) -> "CodebaseOptions":
        packs = len(names_in(self.plant))
        if not 1 <= packs <= LEVELS[TOP].packs:
            raise ValueError(f"plant takes 1 to {LEVELS[TOP].packs} packs")
        if top_with(packs) < self.top < TOP:
            raise ValueError(f"level {self.top} needs {LEVELS[self.top].packs} packs, so add some to plant")
        return self


class _Current(Family):
    name = "codebase"
    summary = "Find and fix the bugs planted in a real repository, so that its hidden tests pass."
    version = 2
    earlier_versions = (CodebaseV1,)
    Options = CodebaseOptions

    def describe_limits(self, seconds: float | None, tokens: int | None) -> str:
        return describe_terminal_limits(seconds, tokens, COMMAND_SECONDS)


class _Packs(_Current, FixedTasks):
    pass


class Codebase(_Current, PlantedBugs):
    def __new__(cls, options: Any = None) -> Any:
        """Fixed tasks have no dial, and another grader and card, so they are a class of their own."""
        return _Packs(options) if options and options.pack else super().__new__(cls)
