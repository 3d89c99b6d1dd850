"""A run's progress: a live table on a terminal, and plain lines anywhere else."""

from collections.abc import Sequence

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from ogive.core.findings import Threshold
from ogive.core.number_format import dollars_text, estimate_text
from ogive.core.text import clip, printable
from ogive.engine.row_runner import RowProgress


class LiveProgress:
    seconds_between = 0.5

    def __init__(self, console: Console) -> None:
        self._live = Live(console=console, auto_refresh=False, transient=True)

    def show(self, rows: Sequence[RowProgress], spent: float | None, budget: float | None) -> None:
        table = Table(box=None, show_header=False, caption=_spend(spent, budget), caption_justify="left")
        for row in rows:
            bar = ProgressBar(row.target, row.scored, width=16)
            table.add_row(_plain(row.player), _plain(row.family), bar, _count(row), _plain(_state(row)))
        self._live.start()
        self._live.update(table, refresh=True)

    def close(self) -> None:
        self._live.stop()


class PlainProgress:
    seconds_between = 2.0

    def __init__(self, console: Console) -> None:
        self._console = console
        self._shown: dict[int, RowProgress] = {}

    def show(self, rows: Sequence[RowProgress], spent: float | None, budget: float | None) -> None:
        for number, row in enumerate(rows):
            if self._shown.get(number) != row and (row.scored or row.unscored or row.stopped):
                self._shown[number] = row
                parts = (f"{row.player} on {row.family}: {_count(row)}", _state(row), _spend(spent, budget))
                self._console.print(_plain(", ".join(part for part in parts if part)), soft_wrap=True)

    def close(self) -> None:
        pass


def progress_display() -> LiveProgress | PlainProgress:
    console = Console(stderr=True)
    return LiveProgress(console) if console.is_interactive else PlainProgress(console)


def _plain(words: str) -> Text:
    return Text(printable(words))


def _count(row: RowProgress) -> str:
    text = f"{row.scored:,}/{row.target:,} trials"
    return f"{text} (+{row.unscored:,} unscored)" if row.unscored else text


def _state(row: RowProgress) -> str:
    if row.stopped:
        return f"stopped: {clip(row.stopped, 120)}"
    if row.threshold is None or row.threshold == Threshold(None, None, None):
        return ""
    return f"threshold {estimate_text(row.threshold)}"


def _spend(spent: float | None, budget: float | None) -> str:
    if spent is None:
        return "spend unknown"
    if budget is None:
        return f"{dollars_text(spent)} spent"
    return f"{dollars_text(spent)} spent of {dollars_text(budget)}"
