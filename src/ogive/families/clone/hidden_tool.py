"""The tool that a player must rebuild, with its syntax and hidden behaviours, and how one is invented."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any

from ogive.core.moves import Json
from ogive.families.clone.file_behaviours import FILE_KINDS
from ogive.families.clone.git_behaviours import GIT_KINDS, GIT_SYNTAX
from ogive.families.clone.path_behaviours import CLASHES, MARKS, PATH_KINDS
from ogive.families.clone.programs import gitlike, invented
from ogive.families.clone.programs.disk import Tree
from ogive.families.clone.tree_builder import BehaviourKind

KINDS = {kind.name: kind for kind in (*PATH_KINDS, *FILE_KINDS, *GIT_KINDS)}
_Model = type[invented.Model | gitlike.Model]
_MODELS: dict[str, _Model] = {"invented": invented.Model, "gitlike": gitlike.Model}
_DECOYS = 4


class HiddenTool:
    def __init__(self, program: str, syntax: Mapping[str, str], behaviours: Mapping[str, Any]) -> None:
        self.program = program  # The one whose `Model` acts as this tool does.
        self.syntax = syntax
        self.behaviours = dict(sorted(behaviours.items()))
        self.skipped = _MODELS[program](syntax, behaviours).skipped

    def as_json(self) -> Json:
        return {"program": self.program, "syntax": self.syntax, "behaviours": self.behaviours}

    def answers(self, trees: Sequence[Tree]) -> list[list[str]]:
        return [self.skipped(tree) for tree in trees]

    @cached_property
    def without(self) -> dict[str, "HiddenTool"]:
        """For each behaviour, the tool that lacks it alone."""
        return {
            dropped: HiddenTool(
                self.program, self.syntax, {k: v for k, v in self.behaviours.items() if k != dropped}
            )
            for dropped in self.behaviours
        }

    def effects(self, tree: Tree, among: Sequence[str] | None = None) -> dict[str, list[str]]:
        """The behaviours that show in a tree, each with the files whose answer would change without it."""
        answer = set(self.skipped(tree))
        names = self.behaviours if among is None else among
        changed = ((name, answer.symmetric_difference(self.without[name].skipped(tree))) for name in names)
        return {name: sorted(paths) for name, paths in changed if paths}


def git_tool() -> HiddenTool:
    return HiddenTool("gitlike", GIT_SYNTAX, {kind.name: True for kind in GIT_KINDS})


def invent(random: Random, count: int, *, path_only: bool) -> tuple[HiddenTool, dict[str, Any]]:
    """A tool with `count` hidden behaviours, and decoys: ones it lacks, whose scenarios still appear."""
    syntax = _syntax(random)
    # About a third look past the path. A fixed share keeps the cases of one level alike.
    file_count = 0 if path_only else (count + random.randrange(3)) // 3
    kinds = _compatible(random, FILE_KINDS, file_count, [])
    kinds = _compatible(random, PATH_KINDS, count, kinds)
    pool = PATH_KINDS if path_only else PATH_KINDS + FILE_KINDS
    unused = [kind for kind in pool if kind not in kinds]
    marks = [mark for mark in MARKS if mark not in "".join(syntax.values())]
    random.shuffle(marks)

    def draw_settings(chosen: Sequence[BehaviourKind]) -> dict[str, Any]:
        return {k.name: marks.pop() if k.settings is MARKS else random.choice(k.settings) for k in chosen}

    tool = HiddenTool("invented", syntax, draw_settings(kinds))
    return tool, draw_settings(random.sample(unused, _DECOYS))


def _syntax(random: Random) -> dict[str, str]:
    word = "".join(map(random.choice, ("bdfgklmnprstvz", "aeiou", "lmnrsx", "aeio", "bdknpt")))
    forms = (f".{word}ignore", f".{word}rc", f"{word}.rules", f"{word.title()}file", f".{word}")
    any_run = random.choice("*%~@")
    one = random.choice([mark for mark in "?%=&" if mark != any_run])
    return {
        "rule_file": random.choice(forms),
        "comment": random.choice(("#", ";", "//", "::")),
        "keep": random.choice(("!", "+", "^", ">", "keep ", "not ")),
        "any": any_run,
        "one": one,
    }


def _compatible(
    random: Random, pool: Sequence[BehaviourKind], total: int, chosen: list[BehaviourKind]
) -> list[BehaviourKind]:
    """`chosen`, filled up to `total` with kinds from the pool that clash with none of the others."""
    for kind in random.sample(pool, len(pool)):
        clashing = {name for group in CLASHES if kind.name in group for name in group}
        if len(chosen) < total and not any(other.name in clashing for other in chosen):
            chosen = [*chosen, kind]
    return chosen
