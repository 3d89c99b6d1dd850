"""What a reader must know before trusting a row: its flags, and what to run next."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ogive.analysis.card_data import ContextLimit
from ogive.analysis.curve_fitting import fit_arguments
from ogive.analysis.study import StudyRow
from ogive.core.cases import Dial
from ogive.core.findings import Threshold
from ogive.core.number_format import level_text
from ogive.core.text import clip, counted
from ogive.core.transcripts import Outcome, Trial
from ogive.families.registry import is_file
from ogive.stats.curve import Curve
from ogive.stats.curve_comparison import drifted

_MANY_FAULTS = 0.1  # As a share of all trials.
_MANY_FAULTS_AT_A_LEVEL = 0.3
_MIN_CLUSTERED_FAULTS = 3
_MANY_TRUNCATIONS = 0.05
_MANY_UNREADABLE = 0.2
_SMALLEST_MATERIAL_SHIFT = 0.01  # Of the dial.
_CAP_FACTOR = 4


class Caution(NamedTuple):
    flag: str | None
    note: str


def cautions(
    row: StudyRow,
    scored: Sequence[Trial],
    curve: Curve | None,
    untruncated: Curve | None,
    limit: ContextLimit | None,
) -> Iterator[Caution]:
    yield from _truncation(row, scored, curve, untruncated)
    if limit:
        yield _context(limit)
    yield from _coverage(row)
    yield from _server(row)
    if curve:
        yield from _shape(row, scored, curve)
        yield from _next_step(row, curve, limit)
    yield from _grading(row, scored)


def _truncation(
    row: StudyRow, scored: Sequence[Trial], curve: Curve | None, untruncated: Curve | None
) -> Iterator[Caution]:
    truncated = sum(trial.outcome is Outcome.TRUNCATED for trial in scored)
    if not truncated:
        return
    many = truncated >= _MANY_TRUNCATIONS * len(scored)
    if curve and untruncated:
        shifted = _shifted(curve.threshold, untruncated.threshold, row.condition.dial)
        # With no threshold to shift, or other measures beside it, the count has to decide.
        material = shifted or (many and (curve.threshold.value is None or row.condition.design.multi_turn))
    else:
        material = many
    if material:
        cap = row.condition.max_tokens
        cure = f" Try --max-tokens {cap * _CAP_FACTOR}, or the model's maximum." if cap else ""
        cause = (
            f"{truncated:,} of {len(scored):,} trials were cut off, so this partly measures the token cap."
        )
        yield Caution("budget-limited", cause + cure)


def _shifted(stated: Threshold, untruncated: Threshold, dial: Dial) -> bool:
    """By more than about one standard error, and more than a sliver of the dial."""
    if stated.value is None or untruncated.value is None:
        return (stated.value, stated.beyond) != (untruncated.value, untruncated.beyond)
    scale = math.log if dial.log else float
    error = (scale(dial.high if stated.high is None else stated.high) - scale(stated.value)) / 2
    sliver = _SMALLEST_MATERIAL_SHIFT * (scale(dial.high) - scale(dial.low))
    return scale(untruncated.value) - scale(stated.value) > max(error, sliver)


def _context(limit: ContextLimit) -> Caution:
    prompts, level = counted(limit.refused, "prompt"), level_text(limit.lowest_refused_level)
    note = f"The server refused {prompts} as too long, from level {level} up."
    if limit.longest_input_tokens:
        note += f" The longest that it took was {limit.longest_input_tokens:,} tokens."
    return Caution("context-limited", f"{note} That is the server's limit, and counts as no wrong answer.")


def _coverage(row: StudyRow) -> Iterator[Caution]:
    trials = [trial for trial in row.trials if trial.outcome is not Outcome.INVALID and not trial.too_long]
    played = Counter(trial.level for trial in trials)
    faults = Counter(trial.level for trial in trials if trial.outcome is Outcome.FAULT)
    failed = row.spending.failed_calls - sum(trial.too_long for trial in row.trials)
    lost = f"{faults.total():,} of {played.total():,} trials ended in a fault and have no score"
    if span := _fault_cluster(played, faults):
        yield Caution("low-coverage", f"{lost}. They gather at {span}, where the result may be biased.")
    elif faults.total() > _MANY_FAULTS * played.total():
        yield Caution("low-coverage", f"{lost}. `ogive show` gives the cause of each.")
    elif failed > 0:
        yield Caution(None, f"{failed:,} of {row.spending.calls:,} calls failed. None of them was scored.")


def _fault_cluster(played: Counter[float], faults: Counter[float]) -> str | None:
    """A level, or a run of levels at one end, where faults are far commoner than elsewhere."""
    levels = sorted(played) if faults else []
    ends = [part for cut in range(2, len(levels)) for part in (levels[:cut], levels[-cut:])]
    found = []
    for span in [*([level] for level in levels), *ends]:
        lost, trials = sum(faults[level] for level in span), sum(played[level] for level in span)
        elsewhere = played.total() - trials
        many = lost >= max(_MIN_CLUSTERED_FAULTS, _MANY_FAULTS_AT_A_LEVEL * trials)
        if many and elsewhere and lost / trials > 3 * (faults.total() - lost) / elsewhere:
            found.append((lost * lost / trials, span))
    if not found:
        return None
    _, span = max(found)
    first, last = level_text(span[0]), level_text(span[-1])
    return f"level {first}" if len(span) == 1 else f"levels {first} to {last}"


def _server(row: StudyRow) -> Iterator[Caution]:
    for flag, noun, seen in (
        ("model-changed", "model", row.models),
        ("upstream-changed", "host", row.upstreams),
    ):
        if len(seen) > 1:
            names = clip(", ".join(seen), 200)
            yield Caution(
                flag, f"Replies came from {counted(len(seen), noun)} ({names}), so this row mixes them."
            )
    for anomaly in row.anomalies:
        yield Caution("server-anomaly", anomaly)


def _shape(row: StudyRow, scored: Sequence[Trial], curve: Curve) -> Iterator[Caution]:
    if curve.poor_fit:
        note = "The pass rate does not fall as one S-curve. Read the points, or run --schedule sweep."
        yield Caution("poor-fit", note)
    # In the order of starting: the order of ending depends on how a trial went.
    if drifted(**fit_arguments(row.condition, sorted(scored, key=lambda trial: trial.id))):
        yield Caution("drift", "Early and late trials disagree: the player may have changed during the run.")


def _next_step(row: StudyRow, curve: Curve, limit: ContextLimit | None) -> Iterator[Caution]:
    side, tried = curve.threshold.beyond, curve.tried
    if curve.too_few_trials:
        yield Caution("too-few-trials", "These trials are too few to place a threshold. Raise --trials.")
    elif side and tried:
        cause = f"seems not to break by level {level_text(tried.high)}"
        if side == "below":
            cause = f"seems to have broken already by level {level_text(tried.low)}"
        yield Caution(None, f"It {cause}. {what_to_try(row, side, tried, limit)}".strip())


def what_to_try(row: StudyRow, side: str, tried: tuple[float, float], limit: ContextLimit | None) -> str:
    """For a row whose threshold lies above or below the levels tried."""
    dial = row.condition.dial
    design = row.family.design if row.family else row.condition.design
    lowest, highest = tried
    if side == "below":
        return design.easier if lowest <= dial.snap(dial.low) else "Play more trials, or lower --levels."
    if limit:
        return f"Give the server a larger context, or lower --max-tokens. {design.harder}".strip()
    return design.harder if highest >= dial.snap(dial.high) else "Play more trials, or higher --levels."


def _grading(row: StudyRow, scored: Sequence[Trial]) -> Iterator[Caution]:
    unreadable = sum(trial.outcome is Outcome.UNREADABLE for trial in scored)
    if unreadable > _MANY_UNREADABLE * len(scored):
        yield Caution(
            None, f"{unreadable:,} of {len(scored):,} trials gave no readable answer, and count as failures."
        )
    if row.family is None and not is_file(row.condition.family_name):
        yield Caution(None, "This version of the family is not installed, so its own measures are left out.")
    if len({*row.grader_versions, *([row.family.grader_version] if row.family else [])}) > 1:
        yield Caution("stale-grades", "Some verdicts come from another grader version. Run `ogive regrade`.")
