"""A duel's verdict in words."""

from collections.abc import Iterator, Sequence

from ogive.analysis.decisions import Decision, overall_verdict
from ogive.core.number_format import estimate_text, level_text
from ogive.core.text import counted


def sentences(decision: Decision) -> list[str]:
    """The verdict, and then what it does and does not say."""
    return [verdict_sentence(decision), *_scope(decision), *_missing(decision)]


def overall_sentence(decisions: Sequence[Decision]) -> str:
    verdict = overall_verdict(decisions) or "undecided"
    return f"Over all {len(decisions)} families, the verdict is: {verdict}."


def verdict_sentence(decision: Decision) -> str:
    on, pairs = f"On {decision.family}, {decision.new}", counted(decision.pairs, "pair")
    if decision.verdict is None:
        undecided = f"{on} against {decision.old} is undecided after {pairs}, which does not mean equal."
        return f"{undecided} {_cure(decision)}"
    if decision.verdict == "equivalent":
        points = level_text(100 * (decision.margin or 0))
        return f"{on} is within {points} points of {decision.old}: decided after {pairs}."
    return f"{on} is {decision.verdict} than {decision.old}: decided after {pairs}."


def _cure(decision: Decision) -> str:
    """Why a duel has no verdict, and how to go on."""
    if decision.undecided == "unfinished":
        return "Run the same command again to resume."
    margin = "a wider --margin" if decision.margin else "a --margin"
    if decision.undecided == "trials":
        return f"It reached its cap. Raise --trials, or give {margin}."
    if decision.stored_old:
        return f"The stored study has no more cases. Give {margin}, or extend it if its family has more."
    return f"No case is left. Add cases, or give {margin}."


def _scope(decision: Decision) -> Iterator[str]:
    if decision.order == "bank" and decision.verdict in ("better", "worse"):
        yield (
            "This rests on both sides finding the same cases hard as the bank's players did, since the bank "
            "chose what to ask. A side that fails easy cases can be ahead on those and behind on the whole "
            "set. For an error rate of 5% whatever the players are, leave out --bank."
        )
    if decision.difference.value is None:
        return
    size = estimate_text(decision.difference, share=True).replace("%", "")
    where = ""
    if decision.order == "bank":
        where = f" on the {counted(decision.sampled, 'pair')} drawn at random"
    elif decision.order == "dial" and decision.levels:
        low, high = map(level_text, decision.levels)
        where = f" at level {low}" if low == high else f" at the levels played ({low} to {high})"
    yield f"New minus old{where} is {size} points, by an interval that allows for stopping early."
    if decision.order == "dial" and decision.verdict == "equivalent":
        yield "The margin is on the pass rate at those levels, and not on the threshold or on other levels."


def _missing(decision: Decision) -> Iterator[str]:
    if decision.lost:
        yield f"A score is missing in {counted(decision.lost, 'more pair')}, which helped no verdict."
    if decision.left_out:
        yield f"This leaves out {counted(decision.left_out, 'case')} that the stored study did not play."
