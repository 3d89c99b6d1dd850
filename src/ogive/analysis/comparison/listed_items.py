"""Names the questions of a file by their ids, so that a study pairs with another harness's results."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ogive.analysis.importers.column_layout import ScoredRun
from ogive.analysis.importers.table import Origin
from ogive.core.caveats import Caveat
from ogive.core.text import clip, counted
from ogive.core.transcripts import Outcome


def with_item_ids(entries: Sequence[ScoredRun]) -> list[ScoredRun]:
    """Where an id stands for different questions in these sources, each version is an item of its own."""
    ids = {entry: entry.run.labels(entry.run.table.find("item")) for entry in entries if _has_ids(entry)}
    versions = defaultdict(set)
    for entry, names in ids.items():
        for name, case, outcome in zip(names, entry.items, entry.run.outcomes, strict=True):
            if outcome != Outcome.INVALID:
                versions[entry.run.family, name].add(case)
    edited = {key for key, cases in versions.items() if len(cases) > 1}
    named = [_renamed(entry, ids[entry], edited) if entry in ids else entry for entry in entries]
    return _as_one_family(named)


def _as_one_family(entries: list[ScoredRun]) -> list[ScoredRun]:
    """Another harness has its own name for the file. One task beside one file, with its ids, is that file."""
    ours = [entry for entry in entries if _has_ids(entry)]
    theirs = [entry for entry in entries if entry.run.family and entry.run.table.origin is not Origin.OGIVE]
    files, tasks = ({entry.run.family for entry in side} for side in (ours, theirs))
    if len(files) != 1 or len(tasks) != 1 or files == tasks:
        return entries
    our_ids, their_ids = ({item for entry in side for item in entry.items} for side in (ours, theirs))
    if our_ids.isdisjoint(their_ids):
        return entries
    (file,), (task,) = files, tasks
    sentence = f"The task {task} is taken to be {file}, and paired with it by id."
    caveat = Caveat("same-questions", sentence, "If it is another set of questions, compare them apart.")

    def joined(entry: ScoredRun) -> ScoredRun:
        return replace(entry, run=replace(entry.run, family=file, table=entry.run.table.with_caveats(caveat)))

    return [joined(entry) if entry in theirs else entry for entry in entries]


def _has_ids(entry: ScoredRun) -> bool:
    return entry.run.table.origin is Origin.OGIVE and entry.run.asks_questions


def _renamed(entry: ScoredRun, names: Sequence[str], edited: set[tuple[str, str]]) -> ScoredRun:
    run = entry.run
    own = {name for family, name in edited if family == run.family}
    pairs = zip(names, entry.items, strict=True)
    items = [f"{name}@{case[:6]}" if name in own else name or case for name, case in pairs]
    if own:
        sentence = (
            f"Not paired: {counted(len(own), 'question')} of {run.family} differed between the sources "
            f"({clip(', '.join(sorted(own)), 80)})."
        )
        run = replace(run, table=run.table.with_caveats(Caveat("edited-questions", sentence)))
    return replace(entry, run=run, items=items)
