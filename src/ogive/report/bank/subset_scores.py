"""What `ogive estimate` prints."""

from typing import Any

from rich.console import Console
from rich.text import Text

from ogive.analysis.bank_tables.subset_scores import SubsetScores
from ogive.core.number_format import estimate_text
from ogive.report.console import titled_table, wrapped


def scores_json(scores: SubsetScores) -> dict[str, Any]:
    rows = [
        {
            "player": row.player,
            "trials": row.trials,
            "score": row.score,
            "flags": row.flags,
            "notes": row.notes,
        }
        for row in scores.rows
    ]
    return {"rows": rows, "notes": scores.notes}


def print_scores(scores: SubsetScores, console: Console) -> None:
    width = max(console.width, 40)
    cells = [
        (row.player, f"{row.trials:,}", estimate_text(row.score, share=True), ", ".join(row.flags))
        for row in scores.rows
    ]
    title = f"Estimated score on all {scores.items:,} items, with 95% intervals"
    lines = list(
        titled_table(title, ("player", "items", "score", "flags"), cells, numeric={1, 2}, width=width)
    )
    players: dict[str, list[str]] = {}
    for row in scores.rows:
        for note in row.notes:
            players.setdefault(note, []).append(row.player)
    for note in (*(f"{', '.join(names)}: {note}" for note, names in players.items()), *scores.notes):
        lines += [Text(), *wrapped(note, width)]
    console.print(Text("\n").join(lines[1:]), soft_wrap=True)
