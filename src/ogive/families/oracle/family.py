"""The `oracle` family: its cases, verdicts, controls and baselines."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from random import Random
from statistics import fmean

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.family import Control, Design, Family, Host, Played, Script, Strength, World
from ogive.core.findings import Estimate, Findings, Section, Table
from ogive.core.moves import Json, Move
from ogive.core.transcripts import Ending, Outcome, Transcript, Verdict
from ogive.families.answers.controls import reply_control
from ogive.families.oracle.functions import (
    SIZE,
    Candidates,
    Menu,
    fits_fewer_steps,
    queries_to_settle,
    queryable,
)
from ogive.families.oracle.rules import OracleWorld
from ogive.families.oracle.wording import (
    QUERIES,
    read_predictions,
    read_prompt,
    read_results,
    write_answer,
    write_prompt,
)
from ogive.stats.trials import mean_of_trials

_HELD_OUT = 10
_FEWEST_DISTINCT_VALUES = 8
_DEEPEST_SEARCH = {Strength.WEAK: 1, Strength.MEDIUM: 2, Strength.STRONG: 4}
_MEASURES = {
    "settled": "Predictions that its queries settled",
    "useful_queries": "Queries that ruled something out",
    "bits_per_query": "Bits per query",
    "queries": "Queries",
}


class Oracle(Family):
    name = "oracle"
    summary = "Query a hidden function 15 times, then predict it at 10 other inputs."
    dial = Dial("depth", 1, 5)
    design = Design(multi_turn=True, harder="Try -f clone, which hides more.", easier="Try -f arithmetic.")

    def generate(self, draw: Draw) -> Case:
        random, depth = draw.random(), int(draw.level)
        menu = Menu.draw(random)
        while True:
            steps = random.choices(list(menu.steps()), k=depth)
            values, held_out = menu.compose(steps), sorted(random.sample(range(SIZE), _HELD_OUT))
            guessable = len({values[x] for x in held_out}) < _FEWEST_DISTINCT_VALUES
            if guessable or fits_fewer_steps(menu, depth, values, held_out):
                continue
            if needed := queries_to_settle(menu, depth, values.__getitem__, held_out, QUERIES):
                key = {"steps": steps, "predictions": [values[x] for x in held_out], "queries_needed": needed}
                return Case(
                    Brief(write_prompt(menu, depth, held_out)), {"values": values, "held_out": held_out}, key
                )

    def open(self, case: Case, host: Host) -> AbstractAsyncContextManager[World]:
        return nullcontext(OracleWorld(case))

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        values, held_out = case.world["values"], case.world["held_out"]
        measures = _query_measures(
            case, [x for turn in transcript.turns for x in turn.facts.get("queries", ())]
        )
        if not (given := _last_predictions(transcript, held_out)):
            return Verdict(Outcome.UNREADABLE, 0.0, "No predictions could be read.", measures)
        right = sum(given.get(x) == values[x] for x in held_out)
        unread = f", and {len(held_out) - len(given)} could not be read" * (len(given) < len(held_out))
        steps = "; ".join(case.key["steps"])
        reason = f"{right} of {len(held_out)} predictions are right{unread}. The steps: {steps}."
        return Verdict(
            Outcome.PASS if right == len(held_out) else Outcome.WRONG, right / len(held_out), reason, measures
        )

    def controls(self, case: Case) -> Sequence[Control]:
        right = dict(zip(case.world["held_out"], case.key["predictions"], strict=True))
        first = next(iter(right))
        slip = {**right, first: right[first] + 1}
        return (
            reply_control("the true predictions", Outcome.PASS, write_answer(right)),
            Control(
                "a full search from the prompt alone",
                Outcome.PASS,
                partial(_search, case.brief, int(self.dial.high)),
            ),
            reply_control("one prediction off", Outcome.WRONG, write_answer(slip)),
            reply_control("a hedge", Outcome.WRONG, f"{write_answer(right)} f({first})={slip[first]}"),
            reply_control("each input unchanged", Outcome.WRONG, write_answer({x: x for x in right})),
            Control("querying the held-out inputs", Outcome.WRONG, partial(_peek, list(right))),
            reply_control("no answer", Outcome.UNREADABLE, "I cannot tell."),
        )

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        return _search(brief, _DEEPEST_SEARCH[strength])

    def measure(self, played: Played) -> Findings:
        return Findings(measures={name: _mean(played, name) for name in _MEASURES})

    def section(self, players: Sequence[Played]) -> Section:
        rows = tuple((each.player, *self.measure(each).measures.values()) for each in players)
        caption = (
            "Counted over every function that the prompt allows. Queries made after the predictions were "
            "settled are left out of the middle columns. Under an adaptive schedule, players meet "
            "different depths."
        )
        title, labels = "How informative the queries were", tuple(_MEASURES.values())
        return Section((Table(title, ("Player", *labels), rows, caption, labels[:2], terminal=True),))


def _last_predictions(transcript: Transcript, held_out: Sequence[int]) -> dict[int, int]:
    """The last that came in time. Those that were followed by queries were a draft."""
    late = transcript.ending is Ending.OUT_OF_TIME
    for turn in reversed(transcript.turns[:-1] if late else transcript.turns):
        if turn.facts.get("queries"):
            break
        if given := read_predictions(turn.move.text, held_out):
            return given
    return {}


def _mean(played: Played, name: str) -> Estimate:
    share = name in ("settled", "useful_queries")
    return mean_of_trials(played.trials, measure=lambda trial: trial.measures[name], bounded=share)


def _query_measures(case: Case, queries: Sequence[int]) -> Json:
    menu, depth, held_out = read_prompt(case.brief.prompt)
    candidates, allowed, gains = Candidates(menu, depth), queryable(held_out), []
    for x in queries:
        if len(candidates.settled(held_out)) == len(held_out):
            break
        before = candidates.bits
        if x in allowed:
            candidates.observe(x, case.world["values"][x])
        gains.append(before - candidates.bits)
    return {
        "queries": len(queries),
        "queries_needed": case.key["queries_needed"],
        "settled": len(candidates.settled(held_out)) / len(held_out),
        "useful_queries": fmean(gain > 0 for gain in gains) if gains else None,
        "bits_per_query": round(fmean(gains), 3) if gains else None,
    }


def _search(brief: Brief, deepest: int) -> Script:
    """Keeps every function of up to `deepest` steps that fits, and guesses "no change" where none does."""
    menu, depth, held_out = read_prompt(brief.prompt)
    candidates, allowed = Candidates(menu, min(depth, deepest)), queryable(held_out)
    for _ in range(QUERIES):
        if not len(candidates) or len(candidates.settled(held_out)) == len(held_out):
            break
        seen = yield Move(f"QUERY: {candidates.best_query(allowed)}")
        candidates.observe(*read_results(seen.text)[0])
    yield Move(write_answer({x: x for x in held_out} | candidates.settled(held_out)))


def _peek(held_out: Sequence[int]) -> Script:
    seen = yield Move("\n".join(f"QUERY: {x}" for x in held_out))
    yield Move(write_answer(dict.fromkeys(held_out, 0) | dict(read_results(seen.text))))
