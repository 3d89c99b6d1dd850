"""The players who lose mostly by giving no answer, which may say more of a token cap than of skill."""

from collections.abc import Sequence

from ogive.analysis.comparison.results import Pair, PlayerResult, UnansweredLosses

_MIN_UNANSWERED = 2


def unanswered_losses(players: Sequence[PlayerResult], pairs: Sequence[Pair]) -> list[UnansweredLosses]:
    """At most one for each player, the largest first: of all its failures, or else against one rival."""
    found = {
        each.player: UnansweredLosses(each.player, None, each.unanswered, each.failures) for each in players
    }
    found = {player: each for player, each in found.items() if _mostly(each)}
    # Among many pairs, only a resolved one has a verdict to qualify.
    judged = [pair.better_first() for pair in pairs if pair.resolved or len(players) == 2]
    for pair in sorted(judged, key=lambda pair: -pair.unanswered_wins / max(pair.wins, 1)):
        lost = UnansweredLosses(pair.b, pair.a, pair.unanswered_wins, pair.wins)
        if _mostly(lost) and not pair.is_effort:
            found.setdefault(pair.b, lost)
    return sorted(found.values(), key=lambda each: (-each.unanswered, each.player))


def _mostly(lost: UnansweredLosses) -> bool:
    return lost.unanswered >= _MIN_UNANSWERED and 2 * lost.unanswered > lost.losses
