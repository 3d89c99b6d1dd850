"""Whether the players of a puzzle family differ: in d', on the puzzles that both met."""

from collections.abc import Sequence
from itertools import combinations

from ogive.core.family import Played
from ogive.core.findings import Difference, Quantity
from ogive.families.puzzles.scores import Scores, said_yes, solvable
from ogive.stats.paired import holm_resolved
from ogive.stats.sdt import Answers, d_prime_difference
from ogive.stats.trial_means import paired_differences


def puzzle_differences(everyone: Sequence[Played]) -> tuple[Difference, ...]:
    # With no fixed mix of levels there is no d' to compare, and thresholds take its place.
    players = [scores for scores in map(Scores, everyone) if scores.comparable]
    if not any(scores.has_both_classes for scores in players):
        return paired_differences({s.played.player: s.trials for s in players}, label="accuracy")
    found = []
    for a, b in combinations(players, 2):
        gap, p = d_prime_difference(_answers(a, b, True), _answers(a, b, False))
        if gap.value is not None:
            names = a.played.player, b.played.player
            found.append(Difference(*names, Quantity("d'", gap), p=p, method="posterior"))
    return holm_resolved(found)


def _answers(a: Scores, b: Scores, signal: bool) -> Answers:
    theirs = {trial.case: said_yes(trial) for trial in b.trials if solvable(trial) == signal}
    return [(said_yes(trial), theirs[trial.case]) for trial in a.trials if trial.case in theirs]
