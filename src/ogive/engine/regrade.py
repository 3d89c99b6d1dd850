"""Grades a study's stored transcripts again. No model is called, and the old verdicts are kept."""

from dataclasses import dataclass, field
from pathlib import Path

from ogive.core.family import Family
from ogive.core.json_encoding import fingerprint
from ogive.core.transcripts import Outcome
from ogive.engine.grading import judge
from ogive.families.registry import installed_family
from ogive.store.folder import amending
from ogive.store.writer import StoreWriter


@dataclass(frozen=True)
class Change:
    trial: int
    was: Outcome
    now: Outcome


@dataclass
class Regrading:
    graded: int = 0
    changed: list[Change] = field(default_factory=list)  # In outcome or in score.
    skipped: list[str] = field(default_factory=list)


def regrade_study(folder: Path) -> Regrading:
    result = Regrading()
    with amending(folder) as store:
        for row, condition in store.conditions().items():
            family = installed_family(condition)
            if family:
                for trial in [trial.id for trial in store.trials(row)]:
                    _regrade(store, family, trial, result)
                _label_replays(store, row, result)
            else:
                missing = f"version {condition.family_version} of {condition.family} is not installed"
                result.skipped.append(f"{store.plan(row).row_name or condition.player}: {missing}")
    return result


def _label_replays(store: StoreWriter, row: str, result: Regrading) -> None:
    """A fault that now has a score may have been played again since. Only the first play counts."""
    counted: dict[tuple[str, int], int] = {}
    for entry in sorted(store.entries(row), key=lambda entry: entry.id):
        place = entry.draw, entry.slot.repeat
        if entry.outcome and not entry.outcome.scored:
            continue
        if place in counted:
            store.add_label(
                entry.id, f"It replayed trial {counted[place]}, which a regrade has since scored."
            )
            if entry.outcome:
                result.changed.append(Change(entry.id, entry.outcome, Outcome.INVALID))
        elif entry.outcome:
            counted[place] = entry.id


def _regrade(store: StoreWriter, family: Family, trial: int, result: Regrading) -> None:
    old, old_version = store.verdict(trial)
    case, transcript = store.case_of(trial), store.transcript(trial)
    try:
        new = judge(family, case, transcript)
    except Exception as error:  # One transcript that breaks a grader must not hide the rest.
        result.skipped.append(f"trial {trial}: the grader failed with {type(error).__name__}: {error}")
        return
    result.graded += 1
    if fingerprint(new) != fingerprint(old) or old_version != family.grader_version:
        store.add_verdict(trial, new, family.grader_version)
    if (new.outcome, new.score) != (old.outcome, old.score):
        result.changed.append(Change(trial, old.outcome, new.outcome))
