"""Running and reading studies from Python."""

import asyncio
import inspect
import io
import logging
import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.console import Console

from ogive.analysis.card import build_card
from ogive.analysis.chat_transcripts import chat_transcripts
from ogive.analysis.decision_sentences import verdict_sentence
from ogive.analysis.decisions import overall_verdict
from ogive.analysis.export import trial_records
from ogive.analysis.study import load_studies
from ogive.core.function_runner import CALLERS_LOOP
from ogive.core.json_encoding import as_stored
from ogive.engine.duel.sides import with_opponent
from ogive.engine.launch import planned
from ogive.engine.run import opened_run
from ogive.engine.run_log import run_log
from ogive.engine.study_spec import PlayerSpec, StudySpec, make_spec
from ogive.engine.sync_bridge import LoopThread, in_event_loop
from ogive.report.card_files import is_public, refresh_cards, replaced_note
from ogive.report.html import card_html, write_card
from ogive.report.json import card_json
from ogive.report.notebook import embedded_page
from ogive.report.terminal import print_card

_PAUSED_LOOP = (
    "Your event loop is paused until ogive.run returns, so async players run on another. If they use "
    "its clients, locks or tasks, they will fail or wait for ever: use `await ogive.run_async(...)`."
)

_log = logging.getLogger("ogive")


class Card:
    """The results of one or more studies, from `ogive.run` or `ogive.load`. A notebook displays it."""

    def __init__(self, folders: Sequence[Path], stopped: Sequence[str] = ()) -> None:
        self._data = build_card(load_studies(folders))
        self._folders = [study.folder.absolute() for study in self._data.studies]  # In case of a chdir.
        self.stopped = list(stopped)
        """Why the run that made this card stopped early, if it did."""

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One for each player, family and condition, as in `ogive report --json`."""
        rows: list[dict[str, Any]] = self.to_dict()["rows"]
        return rows

    @property
    def trials(self) -> list[dict[str, Any]]:
        """One flat record for each trial, as in `ogive export`: `pandas.DataFrame(card.trials)`."""
        return [record for study in self._data.studies for record in trial_records(study)]

    def transcripts(self, *, key: bool = False) -> list[dict[str, Any]]:
        """Each trial with its chat `messages`, as in `ogive export --transcripts`."""
        studies = zip(self._data.studies, self._folders, strict=True)
        absolute = (replace(study, folder=folder) for study, folder in studies)
        return [record for study in absolute for record in chat_transcripts(study, key=key)]

    def to_dict(self) -> dict[str, Any]:
        """What `ogive report --json` prints."""
        plain: dict[str, Any] = as_stored(card_json(self._data))
        return plain

    def save(self, path: str | os.PathLike[str], *, public: bool = False) -> None:
        """Write the card as one HTML file. A public card has no seed, key or transcript."""
        was_public = not public and is_public(Path(path))
        write_card(self._data, Path(path), public=public)
        if was_public:
            _log.warning(replaced_note(Path(path)))

    def __repr__(self) -> str:
        text = io.StringIO()
        print_card(self._data, Console(file=text, width=100, force_jupyter=False))
        return text.getvalue().strip()

    def _repr_html_(self) -> str:
        return embedded_page("ogive card", card_html(self._data))

    def _study_folders(self) -> list[Path]:
        return self._folders


def run(
    players: PlayerSpec | Sequence[PlayerSpec], families: str | Sequence[str] = (), **settings: Any
) -> Card:
    """Measure players on families, as `ogive run` does. The same call again resumes the study.

    A player may be a function from text to text. `settings` are that command's flags, with
    underscores. It works inside a running event loop. A run that stops early warns, and says why in
    `card.stopped`. With no family it plays `sat`, as programs written for the first release expect.

    >>> import ogive, tempfile
    >>> card = ogive.run(["baseline/weak"], ["sat"], out=tempfile.mkdtemp(), trials=10)
    >>> card.rows[0]["trials"]
    10
    """
    spec = _spec(players, families, settings)
    if in_event_loop() and any(inspect.iscoroutinefunction(each.function) for each in spec.players):
        _log.warning(_PAUSED_LOOP)
    with LoopThread() as loop:
        stopped, pointer = loop.wait(_play(spec))
    return _card_after_run(spec, stopped, pointer)


async def run_async(
    players: PlayerSpec | Sequence[PlayerSpec], families: str | Sequence[str] = (), **settings: Any
) -> Card:
    """`ogive.run`, to be awaited. Async players run on the caller's event loop, and may use its clients.

    Cancelling it stops the study, and the same call again resumes it.
    """
    spec = _spec(players, families, settings)
    loop = LoopThread()
    try:
        stopped, pointer = await asyncio.wrap_future(loop.submit(_play(spec, asyncio.get_running_loop())))
    finally:
        await asyncio.to_thread(loop.close)
    return _card_after_run(spec, stopped, pointer)


def _spec(players: Any, families: Any, settings: dict[str, Any]) -> StudySpec:
    return with_opponent(make_spec(_listed(players), _listed(families), settings, default_family="sat"))


def _card_after_run(spec: StudySpec, stopped: Sequence[str], pointer: str) -> Card:
    for reason in stopped:
        warnings.warn(f"Stopped {reason} {pointer}".rstrip(), RuntimeWarning, stacklevel=3)
    if pointer and not stopped:
        _log.warning("Some calls or trials failed. %s", pointer)
    card = Card([spec.folder], stopped)
    if spec.opponent and not stopped and overall_verdict(card._data.decisions) is None:
        card.stopped = [verdict_sentence(each) for each in card._data.decisions if each.verdict is None]
        warnings.warn(" ".join(card.stopped), RuntimeWarning, stacklevel=3)
    for note in refresh_cards(spec.folder, card._data, strict=True):
        _log.log(logging.WARNING if note.needs_attention else logging.INFO, note.text)
    return card


def load(folder: str | os.PathLike[str], *more: str | os.PathLike[str]) -> Card:
    """The card of stored studies, as `ogive report` gives it."""
    return Card([Path(each) for each in (folder, *more)])


async def _play(
    spec: StudySpec, callers_loop: asyncio.AbstractEventLoop | None = None
) -> tuple[list[str], str]:
    """Why the run stopped early, and the sentence that names its log."""
    CALLERS_LOOP.set(callers_loop)
    with run_log(spec) as log:
        async with planned(spec) as plan:
            with opened_run(plan, lambda message: _log.warning(log.redact(message))) as running:
                log.open()
                await running.play()
        stops = [log.redact(reason) for reason in running.stops()]
        for reason in stops:
            log.note(f"Stopped {reason}")
    return stops, log.pointer()


def _listed(given: Any) -> list[Any]:
    if isinstance(given, str) or not isinstance(given, Sequence):
        given = [given]
    return [os.fspath(each) if isinstance(each, os.PathLike) else each for each in given]
