"""The caveats that any row can earn, whatever its family: its flags, and what to run next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from ogive.analysis.card_parts import ContextLimit, Fit
from ogive.analysis.curve_results import curve_caveats
from ogive.analysis.study import StudyRow
from ogive.core.anomalies import CUT_BY_THE_SERVER, FLAG_OF
from ogive.core.caveats import Caveat, context_limited
from ogive.core.number_format import level_text, number_text
from ogive.core.text import clip, counted
from ogive.core.transcripts import Outcome, Trial
from ogive.families.registry import is_file
from ogive.stats.curve import Curve
from ogive.stats.curve_comparison import drifted
from ogive.stats.missing_trials import differ_materially

_MANY_FAULTS = 0.1  # As a share of all trials.
_MANY_FAULTS_AT_A_LEVEL = 0.3
_MIN_CLUSTERED_FAULTS = 3
_MANY_TRUNCATIONS = 0.05
_MANY_UNREADABLE = 0.2
_CAP_FACTOR = 4
_ANOMALY_FLAGS = {  # A heading and a next step for each.
    "server-anomaly": ("The server did not do as asked", ""),
    "unparsed-tool-calls": (
        "Tool calls came back as text, and were not run",
        "Start the server with a tool parser, and measure {rows} again in a new folder.",
    ),
    "context-limited": (
        "The server's context cut prompts or replies",
        "Give the server a larger context, and measure {rows} again in a new folder.",
    ),
}


def row_caveats(
    row: StudyRow,
    scored: Sequence[Trial],
    fit: Fit | None,
    untruncated: Curve | None,
    limit: ContextLimit | None,
) -> Iterator[Caveat]:
    yield from _truncation(row, scored, fit.curve if fit else None, untruncated)
    if limit:
        yield _context(limit)
    yield from _coverage(row)
    yield from _server(row)
    if fit:
        yield from _shape(fit)
        yield from curve_caveats(fit.curve, "Raise --trials.")
        yield from _off_the_dial(row, fit.curve, limit)
    yield from _grading(row, scored)


def _flag(code: str, heading: str, sentence: str, cure: str = "", next_step: str = "") -> Caveat:
    return Caveat(code, sentence, cure, flagged=True, heading=heading, next_step=next_step)


def _truncation(
    row: StudyRow, scored: Sequence[Trial], curve: Curve | None, untruncated: Curve | None
) -> Iterator[Caveat]:
    truncated = sum(trial.outcome is Outcome.TRUNCATED for trial in scored)
    if not truncated:
        return
    many = truncated >= _MANY_TRUNCATIONS * len(scored)
    if curve and untruncated:
        shifted = differ_materially(curve.threshold, untruncated.threshold, curve.dial)
        # With no threshold to shift, or other measures beside it, the count has to decide.
        material = shifted or (many and (curve.threshold.value is None or row.condition.design.multi_turn))
    else:
        material = many
    if material:
        note = f"{truncated:,} of {len(scored):,} trials were cut off, so this partly measures the token cap."
        yield _flag("budget-limited", "The token cap shapes the result", note, *_how_to_raise_the_cap(row))


def _how_to_raise_the_cap(row: StudyRow) -> tuple[str, str]:
    """The cure, and the next step."""
    cap = row.condition.max_tokens
    if set(row.anomalies) & set(CUT_BY_THE_SERVER):
        return "The server cut below the cap, so raise its limit.", "Raise the server's limit for {rows}."
    if not cap:
        return "Raise the player's own cap.", "Raise the player's own token cap for {rows}."
    return f"Try --max-tokens {cap * _CAP_FACTOR}, or the model's maximum.", "Raise --max-tokens for {rows}."


def _context(limit: ContextLimit) -> Caveat:
    prompts, level = counted(limit.refused, "prompt"), level_text(limit.lowest_refused_level)
    note = f"The server refused {prompts} as too long, from level {level} up."
    if limit.longest_input_tokens:
        note += f" The longest that it took was {limit.longest_input_tokens:,} tokens."
    return context_limited(
        f"{note} That is the server's limit, and counts as no wrong answer.",
        "To measure harder levels, give the server a larger context.",
    )


def _coverage(row: StudyRow) -> Iterator[Caveat]:
    trials = [trial for trial in row.trials if trial.outcome is not Outcome.INVALID and not trial.too_long]
    played = Counter(trial.level for trial in trials)
    faults = Counter(trial.level for trial in trials if trial.outcome is Outcome.FAULT)
    failed = row.spending.failed_calls - sum(trial.too_long for trial in row.trials)
    lost = f"{faults.total():,} of {played.total():,} trials ended in a fault and have no score"
    span = _fault_cluster(played, faults)
    low_coverage = partial(_flag, "low-coverage", "Too many trials went unscored")
    cure = "`ogive show` gives the cause of each. Fix that, and run the same command again."
    if span:
        yield low_coverage(f"{lost}. They gather at {span}, where the result may be biased.", cure)
    elif faults.total() > _MANY_FAULTS * played.total():
        yield low_coverage(f"{lost}.", cure)
    elif failed > 0:
        note = f"{failed:,} of {row.spending.calls:,} calls failed. None of them was scored."
        yield Caveat("failed-calls", note)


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


def _server(row: StudyRow) -> Iterator[Caveat]:
    changes = (
        ("model-changed", "models", row.models, "a dated snapshot of the model"),
        ("upstream-changed", "hosts", row.upstreams, "one host with --upstream"),
    )
    for code, noun, seen, fixed in changes:
        if len(seen) > 1:
            names = clip(", ".join(seen), 200)
            note = f"Replies came from {len(seen):,} {noun} ({names}), so this row mixes them."
            cure = f"Name {fixed}, and measure again in a new folder."
            yield _flag(code, f"Replies came from several {noun}", note, cure)
    for anomaly in row.anomalies:
        code = FLAG_OF.get(anomaly, "server-anomaly")
        # The sentence of each other flag ends with its own cure, which names the server's option.
        cure = "" if anomaly in FLAG_OF else "Check the server's settings; `ogive doctor PLAYER` tests it."
        heading, next_step = _ANOMALY_FLAGS[code]
        yield _flag(code, heading, anomaly, cure, next_step)


def _shape(fit: Fit) -> Iterator[Caveat]:
    if fit.curve.poor_fit:
        note, cure = (
            "The pass rate does not fall as one S-curve.",
            "Read the points, or run --schedule sweep.",
        )
        yield _flag("poor-fit", "The trials do not follow the curve", note, cure)
    if drifted(fit.curve, fit.plays):
        heading = "Early and late trials disagree"
        note = f"{heading}: the player may have changed during the run."
        yield _flag("drift", heading, note, "Measure again in a new folder, and compare the two.")


def _off_the_dial(row: StudyRow, curve: Curve, limit: ContextLimit | None) -> Iterator[Caveat]:
    side, tried = curve.threshold.beyond, curve.tried
    if side and tried and not curve.levels_off:
        note = f"It seems not to break by level {level_text(tried.high)}."
        if side == "below":
            note = f"It seems to have broken already by level {level_text(tried.low)}."
        if curve.at is not None:
            note = f"The level at which {number_text(curve.at, share=True)} pass seems {side} those tried."
        yield Caveat(f"threshold-{side}", note, _what_to_try(row, side, tried, limit))


def _what_to_try(row: StudyRow, side: str, tried: tuple[float, float], limit: ContextLimit | None) -> str:
    """The cure for a row whose threshold lies above or below the levels tried."""
    dial = row.condition.dial
    design = row.family.design if row.family else row.condition.design
    lowest, highest = tried
    if side == "below":
        return design.easier if lowest <= dial.snap(dial.low) else "Play more trials, or lower --levels."
    if limit:
        return f"Give the server a larger context, or lower --max-tokens. {design.harder}".strip()
    return design.harder if highest >= dial.snap(dial.high) else "Play more trials, or higher --levels."


def _grading(row: StudyRow, scored: Sequence[Trial]) -> Iterator[Caveat]:
    unreadable = sum(trial.outcome is Outcome.UNREADABLE for trial in scored)
    if unreadable > _MANY_UNREADABLE * len(scored):
        note = f"{unreadable:,} of {len(scored):,} trials gave no readable answer, and count as failures."
        yield Caveat("unreadable-answers", note)
    graders = set(row.grader_versions)
    if row.family:
        if row.family.grader_version:  # A user's grader has none where its file is missing.
            graders.add(row.family.grader_version)
    elif not is_file(row.condition.family_name):
        note = "This version of the family is not installed, so its own measures are left out."
        yield Caveat("family-not-installed", note)
    if len(graders) > 1:
        yield _flag(
            "stale-grades",
            "Another version of the grader was used",
            "Some verdicts come from another grader version.",
            "Run `ogive regrade`.",
            next_step="Run `ogive regrade`, which calls no model.",
        )
