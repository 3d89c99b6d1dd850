"""Draws a case's sample trees and hidden trees. Both come from the same scenes."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from ogive.families.clone.programs.disk import Tree
from ogive.families.clone.sketch import Sketch
from ogive.families.clone.tools import KINDS, HiddenTool

SAMPLES = 24
HIDDEN = 800
_SHOWINGS = 24  # The hidden trees drawn to show each behaviour: 3% of them.
_BARE_SHOWINGS = 6  # Those of them that hold nothing else, to give the diagnosis small examples.
_MAX_TRIVIAL = 0.02  # The share of trees that may be left to chance with nothing, or everything, skipped.
_ATTEMPTS = 200


class Masked(Exception):
    """One of a tool's behaviours hardly ever shows, because the others mask it."""


class Drawn(NamedTuple):
    tree: Tree
    staged: dict[str, list[str]]  # By behaviour, the files that its scene added: near misses among them.


@dataclass(frozen=True)
class Forest:
    random: Random
    tool: HiddenTool
    decoys: Mapping[str, Any]
    scenes_per_tree: float

    def samples(self) -> list[Drawn]:
        return self._filled([self._showing(name) for name in self.tool.behaviours], SAMPLES)

    def hidden(self) -> list[Drawn]:
        names = self.tool.behaviours
        showings = [self._showing(name, bare=i < _BARE_SHOWINGS) for name in names for i in range(_SHOWINGS)]
        return self._filled(showings, HIDDEN)

    def _filled(self, trees: list[Drawn], count: int) -> list[Drawn]:
        trivial = 0
        while len(trees) < count:
            drawn = self._draw([])
            mixed = 0 < len(self.tool.skipped(drawn.tree)) < len(drawn.tree)
            trivial += not mixed
            if mixed or trivial <= _MAX_TRIVIAL * count:
                trees.append(drawn)
        self.random.shuffle(trees)
        return trees

    def _showing(self, name: str, *, bare: bool = False) -> Drawn:
        for _ in range(_ATTEMPTS):
            drawn = self._draw([name], bare=bare)
            answer = self.tool.skipped(drawn.tree)
            if answer and answer != self.tool.without[name].skipped(drawn.tree):
                return drawn
        raise Masked(name)

    def _draw(self, wanted: list[str], *, bare: bool = False) -> Drawn:
        settings = {**self.tool.behaviours, **self.decoys}
        sketch = Sketch(self.random, self.tool.syntax)
        if not bare:
            sketch.background()
            more = int(self.scenes_per_tree + self.random.random()) - len(wanted)
            wanted = [*self.random.sample([name for name in settings if name not in wanted], more), *wanted]
        elif sketch.chance(0.5):
            # Something to skip, for a behaviour that only keeps.
            sketch.add(skipped := sketch.name())
            sketch.rule("", skipped)
        staged = {}
        for name in wanted:
            before = len(sketch.files)
            KINDS[name].scene(sketch, settings[name])
            if name in self.tool.behaviours:
                staged[name] = list(sketch.files)[before:]
        return Drawn(sketch.tree(), staged)
