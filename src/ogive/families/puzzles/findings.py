"""A player's row on the card, for any puzzle family."""

from collections.abc import Iterator

from ogive.core.caveats import Caveat
from ogive.core.findings import Findings, Quantity
from ogive.core.moves import Json
from ogive.core.number_format import estimate_text
from ogive.core.text import counted
from ogive.families.puzzles.scores import Scores, composite, rate
from ogive.families.puzzles.verdicts import Decision


def puzzle_findings(scores: Scores, measures: Json) -> Findings:
    """Signal detection, with the family's own `measures` after it."""
    found, components, bounds = scores.detection, scores.components, scores.decision_bounds
    shared = {
        **vars(found),
        "counts": vars(scores.counts),
        "decision": {
            **vars(scores.decision),
            "counts": vars(scores.decided),
            "undecided": scores.undecided,
            "d_prime_bounds": list(bounds) if bounds else None,
        },
        "accuracy": scores.accuracy,
        "accuracy_by_level": [
            {"level": level, "trials": len(passes), "accuracy": rate(passes)}
            for level, passes in scores.by_level.items()
        ],
        "highest_level_without_error": scores.highest_clean_level,
        "without_error_through": scores.clean_through,
        "solve_speed": rate(scores.values("speed")),
        "composite": components and {"value": composite(components), "descriptive": True, **components},
    }
    return Findings(_headline(scores), {**shared, **measures}, caveats=tuple(_caveats(scores)))


def _headline(scores: Scores) -> Quantity | None:
    if not scores.comparable:
        return None
    if not scores.has_both_classes:
        return Quantity("accuracy", scores.accuracy, share=True)
    return Quantity("d'", scores.detection.d_prime)


def _span_text(low: float | None, high: float | None) -> str:
    if low is None:
        return "anywhere" if high is None else f"at {high:z.2f} or below"
    return f"at {low:z.2f} or above" if high is None else f"between {low:z.2f} and {high:z.2f}"


def _caveats(scores: Scores) -> Iterator[Caveat]:
    if not scores.comparable:
        sentence = (
            f"The {scores.played.schedule} schedule gives better players harder puzzles, so this d' and "
            "accuracy do not compare between players."
        )
        cure = "For that, run a sweep, which is the default."
        yield Caveat("d-prime-not-comparable", sentence, cure, flagged=True)
    if scores.trials and not scores.has_both_classes:
        sentence = "d' needs both solvable and unsolvable puzzles, and only one kind was played."
        yield Caveat("one-class", sentence)
    elif scores.trials and scores.counts.all_right:
        sentence = "With no error, d' has only a lower bound, and no bias can be seen."
        yield Caveat("no-error", sentence, "Try higher --levels.")
    elif scores.trials and scores.counts.all_wrong:
        sentence = "With no pass, d' has only an upper bound, and no bias can be seen."
        yield Caveat("no-pass", sentence, "Try lower --levels.")
    if scores.detection.corrected or scores.decision.corrected:
        which = "d' and c" if scores.detection.corrected else "the decision's d' and c"
        also = ", as do the decision's" if scores.detection.corrected and scores.decision.corrected else ""
        sentence = f"A rate is 0 or 1, so {which} use (k + 0.5) / (n + 1) for both rates{also}."
        yield Caveat("corrected-rates", sentence)
    undecided = sum(scores.undecided.values())
    if undecided and scores.decision_bounds:
        classes = ", ".join(f"{count} {name}" for name, count in scores.undecided.items() if count)
        sentence = (
            f"{counted(undecided, 'puzzle')} ended with no decision ({classes}). Counting these as wrong "
            f"or as right puts the decision's d' {_span_text(*scores.decision_bounds)}."
        )
        yield Caveat("undecided", sentence)
    if scores.undecided[Decision.TRUNCATED] and scores.has_both_classes:
        sentence = f"With truncations as passes, d' would be {estimate_text(scores.untruncated.d_prime)}."
        yield Caveat("truncations", sentence)
    if len(scores.trials) < len(scores.played.trials):
        yield Caveat(
            "repeats-left-out",
            "d' and the puzzle tables use the first play of each puzzle, since repeats are not independent.",
        )
