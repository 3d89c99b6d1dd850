"""Shows that a program can be discovered within the probe budget, and finds the trees that are fair to grade.

It chooses probes as a player could. It asks about random trees, and then about trees on which the programs
that fit those answers disagree. It uses the key in place of the search for those programs: it looks for them
only among the true one's rivals.
"""

from dataclasses import dataclass

from ogive.families.clone.programs.disk import Tree
from ogive.families.clone.programs.rule_batch import Batch, Program
from ogive.families.clone.programs.rule_rivals import Vocabulary, consistent_rivals, showing, telling_probes

RANDOM_SHARE = 0.5  # Of the budget.
MAX_SHARE = 0.75  # A player need not probe as well as this to pass.
_MIN_SIGHTINGS = 3  # The random probes in which each rule must show, so that none has to be guessed at.


@dataclass(frozen=True)
class Probing:
    probes: list[Tree]
    undecided: list[Program]  # The rivals that fit every answer. Most of them are the same function.

    def unsettled(self, program: Program, trees: Batch) -> int:
        """The trees whose answer the probes leave in doubt."""
        skips, doubtful = trees.skips(program), 0
        for rival in self.undecided:
            doubtful |= trees.differing(rival, skips)
        return doubtful


def probe(
    program: Program, vocabulary: Vocabulary, opening: Batch, pool: Batch, budget: int
) -> Probing | None:
    """Ask about the opening's trees, then some of the pool's. None if the program is too well hidden."""
    if any(trees.bit_count() < _MIN_SIGHTINGS for trees in showing(program, opening)):
        return None
    rivals = consistent_rivals(program, vocabulary, opening, opening.skips(program))
    further = Batch([pool.trees[number] for number in telling_probes(program, rivals, pool)])
    probes = [*opening.trees, *further.trees]
    if len(probes) > MAX_SHARE * budget:
        return None
    answers = further.skips(program)
    return Probing(probes, [rival for rival in rivals if further.agrees(rival, answers)])
