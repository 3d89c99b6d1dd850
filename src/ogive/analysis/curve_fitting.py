"""A row's trials, as the curve-fitting functions take them."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from ogive.core.study_records import Condition
from ogive.core.transcripts import Outcome, Trial
from ogive.stats.curve import Curve, empty_curve
from ogive.stats.missing_trials import Play
from ogive.stats.play_fitting import fit_plays

PASSES = (Outcome.PASS,)


def plays_of(
    trials: Sequence[Trial],
    unfinished: Sequence[float] = (),
    cluster: str | None = None,
    successes: Collection[Outcome] = PASSES,
) -> list[Play]:
    """A play for each scored trial with the faults that came before it, and one for each that was lost.

    The scored ones are in the order of starting, since the order of ending depends on how a trial went.
    `unfinished` has the levels of the trials that never ended.
    """
    plays = []
    faults: defaultdict[tuple[str, int], list[Trial]] = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: trial.id):
        place = trial.case, trial.repeat
        if trial.outcome.scored:
            plays.append(_play([*faults.pop(place, ()), trial], cluster, successes))
        elif trial.outcome is Outcome.FAULT and not trial.too_long:
            faults[place].append(trial)
    plays += [_play(attempts, cluster, successes) for attempts in faults.values()]
    # Which case an open trial holds is of no account, so each is an item and a cluster of its own.
    return plays + [
        Play(level, None, n, cluster and n, unfinished=True) for n, level in enumerate(unfinished)
    ]


def _play(attempts: Sequence[Trial], cluster: str | None, successes: Collection[Outcome]) -> Play:
    last = attempts[-1]
    scored, turns = last.outcome.scored, max(last.turns, 1)
    lost = [max(trial.lost_turns, not trial.outcome.scored) for trial in attempts]
    times = [trial.lost_seconds for trial in attempts if trial.lost_seconds is not None]
    return Play(
        level=last.level,
        passed=last.outcome in successes if scored else None,
        item=(last.level, last.content),
        cluster=cluster and str(last.tags.get(cluster)),
        turns=turns,
        seconds=last.seconds / turns if scored else None,
        lost_turns=max(lost),
        lost_seconds=max(times, default=None),
    )


def curve_of(
    condition: Condition,
    trials: Sequence[Trial],
    unfinished: Sequence[float] = (),
    successes: Collection[Outcome] = PASSES,
    at: float | None = None,
) -> Curve | None:
    dial, design = condition.dial, condition.design
    if not (design.curve and any(trial.outcome.scored for trial in trials)):
        return None
    empty = empty_curve(dial.low, dial.high, log=dial.log, guess=design.guess, at=at)
    return fit_plays(empty, plays_of(trials, unfinished, design.cluster, successes))
