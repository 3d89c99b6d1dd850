"""A card with nothing private left in it, so that no form of it can leak."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from pathlib import Path
from typing import Any

from ogive.analysis.card import CardData
from ogive.analysis.card_parts import FamilyCard, Row
from ogive.analysis.repeat_commands import own_address
from ogive.analysis.study import Study, StudyRow
from ogive.core.caveats import Caveat
from ogive.core.findings import Table
from ogive.core.moves import Json
from ogive.core.row_names import text_mark
from ogive.core.sampling import PRIVATE_SETTINGS
from ogive.core.study_records import Notice
from ogive.families.registry import is_question_file
from ogive.providers.presets import PRESETS

_URL = r"\b[a-zA-Z][a-zA-Z0-9+.-]{0,20}://[^\s,\]'\"]*[^\s,.\]'\")]"
_PATH = r"(?<![\w.)\]%′<])(?:(?:~|\.\.?)?/|[A-Za-z]:\\)[\w.][^\s,\]'\"]*"
_HOST = re.compile(r"://(?:[^/@]*@)?(\[[^\]]+\]|[^/:?#]+)")
_PUBLIC_ADDRESSES = {preset.base_url for preset in PRESETS.values()}
_CLIPPED = 39  # A label keeps this much of a long setting.


def public_card(card: CardData) -> CardData:
    """The card without seeds, cases, prompts, verdicts' reasons, providers' words, addresses and paths."""
    hide = _Redactor(card)
    studies = [_study(study, number, hide) for number, study in enumerate(card.studies, 1)]
    sources = {
        (before.folder, row.id): row
        for before, study in zip(card.studies, studies, strict=True)
        for row in study.rows
    }
    return CardData(studies, [_family(family, sources, hide) for family in card.families])


class _Redactor:
    """Puts a numbered placeholder for each address or path, so that rows which differ by one stay apart."""

    def __init__(self, card: CardData) -> None:
        self._numbers: dict[str, int] = {}
        rows = [row for study in card.studies for row in study.rows]
        private = {text for row in rows for text in _private_texts(row)}
        known = [rf"(?<![\w/.-]){re.escape(text)}(?![\w/-])(?::\d+)?" for text in sorted(private, key=len)]
        # A label may end with its study's folder, whose name is private there alone: it may be "sat".
        names = {row.folder.name for row in rows if row.label.endswith(f"{row.folder.name}]")}
        marks = [rf"(?<=[\[ ]){re.escape(name)}(?=\])" for name in sorted(names) if name]
        self._private = re.compile("|".join([_URL, *reversed(known), *marks, _PATH]))

    def __call__(self, value: Any) -> Any:
        if isinstance(value, str) and not isinstance(value, Enum):
            return self._private.sub(self._placeholder, value)
        if isinstance(value, Caveat):  # Its other fields are fixed text.
            return replace(value, sentence=self(value.sentence), cure=self(value.cure))
        if isinstance(value, Mapping):
            return {self(key): self(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self, value))
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **{each.name: self(getattr(value, each.name)) for each in fields(value)})
        return value

    def _placeholder(self, found: re.Match[str]) -> str:
        if found[0] in _PUBLIC_ADDRESSES:
            return found[0]
        return f"PRIVATE-{self._numbers.setdefault(found[0], len(self._numbers) + 1)}"


def _private_texts(row: StudyRow) -> Iterator[str]:
    """What no pattern could be sure to find: relative paths, paths with spaces, and bare hosts."""
    condition = row.condition
    if is_question_file(condition.family_name):
        # Its options name columns and a grader, so the whole label goes.
        yield from (condition.family, Path(condition.family_name).name)
    players = row.family.consultants if row.family else ()
    settings = {**condition.distinctions(), **condition.options, **row.plan.settings}
    settings |= {"model": None, "upstream": None, "base_url": own_address(row)}
    settings |= dict.fromkeys(("played_by", "label", *PRIVATE_SETTINGS))
    for text in _strings([settings, condition.family_name, str(row.folder), str(row.folder.resolve())]):
        if ("/" in text or "\\" in text) and text not in players:
            yield from (text, text[:_CLIPPED], *_HOST.findall(text))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from _strings(list(value.values()))
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _strings(each)


def _study(study: Study, number: int, hide: _Redactor) -> Study:
    folder = Path(f"study-{number}")
    withheld = Caveat("stopped", "The reason is on the private card.")
    notices = [Notice(each.player, withheld) if each.stopped else each for each in study.notices]
    rows = [_source(row, folder, hide) for row in study.rows]
    return replace(study, folder=folder, seed="", notices=hide(notices), rows=rows)


def _source(row: StudyRow, folder: Path, hide: _Redactor) -> StudyRow:
    trials = [replace(trial, case="", reason="", measures={}, tags={}) for trial in row.trials]
    condition = replace(row.condition, player_settings=_withheld(row.condition.player_settings))
    if is_question_file(condition.family_name):
        condition = replace(condition, options={})
    plan = replace(row.plan, settings=_withheld(row.plan.settings))
    hidden: StudyRow = hide(
        replace(row, condition=condition, plan=plan, family=None, trials=(), qualifiers={})
    )
    # In brackets, as in the label, since only there is a folder's name known to be one.
    qualifiers = {name: hide(f"[{text}]")[1:-1] for name, text in row.qualifiers.items()}
    return replace(hidden, folder=folder, family=row.family, trials=trials, qualifiers=qualifiers)


def _withheld(settings: Json) -> Json:
    private = [name for name in PRIVATE_SETTINGS if settings.get(name) is not None]
    return {**settings, **{name: f"PRIVATE{text_mark(settings[name])}" for name in private}}


def _family(family: FamilyCard, sources: Mapping[tuple[Path, str], StudyRow], hide: _Redactor) -> FamilyCard:
    blocks = [block for block in family.blocks if not (isinstance(block, Table) and block.private)]
    hidden: FamilyCard = hide(replace(family, rows=(), blocks=blocks))
    return replace(
        hidden, rows=[_row(row, sources[row.source.folder, row.source.id], hide) for row in family.rows]
    )


def _row(row: Row, source: StudyRow, hide: _Redactor) -> Row:
    # A measure in words may quote a case or a reply.
    numbers = {name: value for name, value in row.measures.items() if not any(_strings(value))}
    return replace(row, source=source, measures=hide(numbers), caveats=hide(row.caveats))
