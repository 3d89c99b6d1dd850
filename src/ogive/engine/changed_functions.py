"""Refuses to resume a function's row unless it can be shown to be the same function."""

import shlex
from collections.abc import Mapping, Sequence
from itertools import count

from ogive.core.errors import UsageError
from ogive.core.json_encoding import as_stored
from ogive.core.player import Player, PlayerState
from ogive.core.text import first_few
from ogive.engine.plan import RowPlan, players_of
from ogive.store.reader import StoreReader

_MAX_NAMED = 4


def check_function_states(rows: Sequence[RowPlan], store: StoreReader) -> None:
    """One message for all the players in doubt, since --unchanged would speak for them all."""
    players = players_of(rows)
    doubts = {
        player: doubt for player in players if player.state and (doubt := _doubt(player, player.state, store))
    }
    if doubts:
        lines = [
            f"{p.row_name} may not be the player whose trials this study holds: {doubts[p]}." for p in doubts
        ]
        taken = {each.player for each in store.conditions().values()}
        raise UsageError("\n".join([*lines, _ways_on(next(iter(doubts)), taken, alone=len(players) == 1)]))


def _doubt(player: Player, state: PlayerState, store: StoreReader) -> str:
    identity = player.name, as_stored(player.identity())
    own = [row for row, each in store.conditions().items() if (each.player, each.player_settings) == identity]
    if not any(_has_evidence(store, row) for row in own):
        return ""
    recorded = [each.player for each in store.row_states() if each.condition in own and each.player]
    return _difference(recorded[-1], state) if recorded else _unrecorded(state)


def _has_evidence(store: StoreReader, row: str) -> bool:
    """A row of faults alone has nothing to pool with. An open trial may have turns or a reply."""
    return any(entry.outcome is None or entry.outcome.scored for entry in list(store.entries(row)))


def _difference(then: Mapping[str, str], now: PlayerState) -> str:
    changed = [name for name in {**then, **now.hashes} if then.get(name) != now.hashes.get(name)]
    visibly = [name for name in changed if name not in now.unreadable]
    if visibly:
        return f"since its last run there is a change in {first_few(visibly, _MAX_NAMED)}"
    return f"ogive cannot see inside {first_few(changed, _MAX_NAMED)}" if changed else ""


def _unrecorded(state: PlayerState) -> str:
    return "" if state.in_condition else "the release that began its row did not record all that it uses"


def _ways_on(player: Player, taken: set[str], alone: bool) -> str:
    stem = player.name.removeprefix("python/")
    label = next(label for number in count(2) if (label := f"{stem}-{number}") not in taken)
    how = "add" if alone else "run it by itself with"
    return (
        f"If it is another player, give it a row of its own: {how} --label {shlex.quote(label)} "
        f'(in Python, label="{label}").\n'
        "If it is the same player, add --unchanged (in Python, unchanged=True)."
    )
