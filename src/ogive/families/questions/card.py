"""A question file's part of the card: the score, and the score in each stratum."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ogive.core.caveats import Caveat
from ogive.core.family import Design, Played
from ogive.core.findings import Cell, Estimate, Findings, Quantity, Section, Table
from ogive.core.transcripts import Trial
from ogive.stats.trial_means import mean_of_trials

_MAX_GROUPS = 60
_MAX_STRATA = 8
_BLANK = "(none)"


def findings(played: Played, design: Design) -> Findings:
    asked = len({trial.case for trial in played.trials})
    if played.schedule == "bank":  # The card estimates the score.
        return Findings(measures={"questions": asked})
    caveats = []
    score = mean_of_trials(played.trials, design.cluster)
    if not _is_fair_sample(played):
        score = Estimate(None, None, None)
        sentence = (
            "The search asked the questions near the threshold, so there is no score on the whole file."
        )
        caveats.append(Caveat("no-score", sentence, "For one, run --schedule sweep."))
    elif played.listed and asked < played.listed:
        caveats.append(Caveat("some-questions", f"Scored on {asked:,} of the {played.listed:,} questions."))
    if design.cluster and score.value is not None and score.low is None:
        caveats.append(Caveat("few-clusters", "The questions are in too few clusters for an interval."))
    headline = Quantity("mean score", score, share=True) if played.schedule == "sweep" else None
    return Findings(headline, {"score": score, "questions": asked}, caveats=caveats)


def section(players: Sequence[Played], design: Design) -> Section:
    caveats = [Caveat("guessing", f"Guessing earns {design.guess:.0%}.")] if design.guess else []
    fair = [played for played in players if _is_fair_sample(played)]
    tables = list(_strata(fair, design.cluster))[:_MAX_STRATA]
    return Section(tuple(tables), caveats=caveats)


def _is_fair_sample(played: Played) -> bool:
    """Whether no result had a say in which questions were asked."""
    return played.schedule == "sweep" or len({trial.case for trial in played.trials}) == played.listed


def _strata(players: Sequence[Played], cluster: str | None) -> Iterator[Table]:
    tags = {trial.case: trial.tags for played in players for trial in played.trials}
    names = dict.fromkeys(name for each in tags.values() for name in each if name not in ("item", "cluster"))
    for name in names:
        groups = sorted({str(each.get(name, _BLANK)) for each in tags.values()}, key=_numbers_in_order)
        if 1 < len(groups) <= min(_MAX_GROUPS, len(tags) / 2):
            yield _table(name, groups, players, cluster)


def _table(name: str, groups: Sequence[str], players: Sequence[Played], cluster: str | None) -> Table:
    trials: defaultdict[tuple[str, str], list[Trial]] = defaultdict(list)
    for played in players:
        for trial in played.trials:
            trials[str(trial.tags.get(name, _BLANK)), played.player].append(trial)
    labels = tuple(played.player for played in players)
    rows: list[tuple[Cell, ...]] = []
    for group in groups:
        asked = len({trial.case for label in labels for trial in trials[group, label]})
        rows.append((group, asked, *(mean_of_trials(trials[group, label], cluster) for label in labels)))
    # The names of strata are text from the user's file.
    columns = (name, "questions", *labels)
    return Table(f"Score by {name}", columns, tuple(rows), shares=labels, terminal=True, private=True)


def _numbers_in_order(group: str) -> str:
    return group.rjust(20, "0") if group.isdigit() else group.casefold()
