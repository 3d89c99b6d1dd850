"""Draws a case's sample trees and hidden trees. Both come from the same scenarios."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from ogive.families.clone.hidden_tool import KINDS, HiddenTool
from ogive.families.clone.programs.disk import Tree
from ogive.families.clone.tree_builder import TreeBuilder

SAMPLES = 24
HIDDEN = 800
_EXAMPLES = 24  # The hidden trees drawn to show each behaviour: 3% of them.
_BARE_EXAMPLES = 6  # Those of them that hold nothing else, to give the diagnosis small examples.
_MAX_TRIVIAL = 0.02  # The share of trees that may be left to chance with nothing, or everything, skipped.
_ATTEMPTS = 200


class BehaviourMasked(Exception):
    """One of a tool's behaviours hardly ever shows, because the others mask it."""


class DrawnTree(NamedTuple):
    tree: Tree
    staged: dict[str, list[str]]  # By behaviour, the files that its scenario added: near misses among them.


@dataclass(frozen=True)
class TreeSampler:
    random: Random
    tool: HiddenTool
    decoys: Mapping[str, Any]
    scenarios_per_tree: float

    def samples(self) -> list[DrawnTree]:
        return self._fill_to([self._example(name) for name in self.tool.behaviours], SAMPLES)

    def hidden(self) -> list[DrawnTree]:
        names = self.tool.behaviours
        examples = [self._example(name, bare=i < _BARE_EXAMPLES) for name in names for i in range(_EXAMPLES)]
        return self._fill_to(examples, HIDDEN)

    def _fill_to(self, trees: list[DrawnTree], count: int) -> list[DrawnTree]:
        trivial = 0
        while len(trees) < count:
            drawn = self._draw([])
            mixed = 0 < len(self.tool.skipped(drawn.tree)) < len(drawn.tree)
            if not mixed:
                trivial += 1
            if mixed or trivial <= _MAX_TRIVIAL * count:
                trees.append(drawn)
        self.random.shuffle(trees)
        return trees

    def _example(self, name: str, *, bare: bool = False) -> DrawnTree:
        for _ in range(_ATTEMPTS):
            drawn = self._draw([name], bare=bare)
            answer = self.tool.skipped(drawn.tree)
            if answer and answer != self.tool.without[name].skipped(drawn.tree):
                return drawn
        raise BehaviourMasked(name)

    def _draw(self, wanted: list[str], *, bare: bool = False) -> DrawnTree:
        settings = {**self.tool.behaviours, **self.decoys}
        builder = TreeBuilder(self.random, self.tool.syntax)
        if not bare:
            builder.add_background()
            more = int(self.scenarios_per_tree + self.random.random()) - len(wanted)
            wanted = [*self.random.sample([name for name in settings if name not in wanted], more), *wanted]
        elif builder.chance(0.5):
            # Something to skip, for a behaviour that only keeps.
            skipped = builder.name()
            builder.add(skipped)
            builder.add_rules("", skipped)
        staged = {}
        for name in wanted:
            before = len(builder.files)
            KINDS[name].scenario(builder, settings[name])
            if name in self.tool.behaviours:
                staged[name] = list(builder.files)[before:]
        return DrawnTree(builder.tree(), staged)
