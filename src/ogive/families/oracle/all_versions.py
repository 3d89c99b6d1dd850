"""What every version of `oracle` shares: play, verdicts, controls, baselines and measures."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from random import Random
from statistics import fmean
from typing import ClassVar

from ogive.core.cases import Brief, Case
from ogive.core.family import Control, Family, Host, Played, Script, Strength, World
from ogive.core.findings import Estimate, Findings, Section, Table
from ogive.core.moves import Json, Move
from ogive.core.transcripts import Ending, Outcome, Transcript, Verdict
from ogive.families.answers import READER_VERSION
from ogive.families.answers.controls import reply_control
from ogive.families.oracle.messages import (
    read_budget,
    read_held_out,
    read_predictions,
    read_results,
    write_answer,
)
from ogive.families.oracle.prompt import read_depth
from ogive.families.oracle.reference_search import Candidates, OracleTask, queryable
from ogive.families.oracle.world import OracleWorld
from ogive.stats.trial_means import mean_of_trials

_MEASURES = {
    "settled": "Predictions that its queries settled",
    "useful_queries": "Queries that ruled something out",
    "bits_per_query": "Bits per query",
    "queries": "Queries",
}


class OracleBase(Family):
    name = "oracle"
    grader_version = READER_VERSION
    baseline_depths: ClassVar[tuple[int, int, int]]  # The longest chains that each strength searches.

    @abstractmethod
    def read_chains(self, prompt: str) -> Callable[[int], Candidates]:
        """All the chains of a given depth that the prompt's menu allows."""

    def _read_task(self, brief: Brief) -> OracleTask:
        prompt = brief.prompt
        return OracleTask(self.read_chains(prompt), read_depth(prompt), read_held_out(prompt))

    def open(self, case: Case, host: Host) -> AbstractAsyncContextManager[World]:
        return nullcontext(OracleWorld(case))

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        values, held_out = case.world["values"], case.world["held_out"]
        queries = [x for turn in transcript.turns for x in turn.facts.get("queries", ())]
        measures = _query_measures(self._read_task(case.brief), case, queries)
        given = _last_predictions(transcript, held_out)
        if not given:
            return Verdict(Outcome.UNREADABLE, 0.0, "No predictions could be read.", measures)
        right = sum(given.get(x) == values[x] for x in held_out)
        reason = f"{right} of {len(held_out)} predictions are right"
        if len(given) < len(held_out):
            reason += f", and {len(held_out) - len(given)} could not be read"
        reason += f". The steps: {'; '.join(case.key['steps'])}."
        outcome = Outcome.PASS if right == len(held_out) else Outcome.WRONG
        return Verdict(outcome, right / len(held_out), reason, measures)

    def controls(self, case: Case) -> Sequence[Control]:
        right = dict(zip(case.world["held_out"], case.key["predictions"], strict=True))
        first = next(iter(right))
        one_off = {**right, first: right[first] + 1}
        full_search = partial(self.search, case.brief, int(self.dial.high))
        return (
            reply_control("the true predictions", Outcome.PASS, write_answer(right)),
            Control("a full search from the prompt alone", Outcome.PASS, full_search),
            reply_control("one prediction off", Outcome.WRONG, write_answer(one_off)),
            reply_control("a hedge", Outcome.WRONG, f"{write_answer(right)} f({first})={one_off[first]}"),
            reply_control("each input unchanged", Outcome.WRONG, write_answer({x: x for x in right})),
            Control("querying the held-out inputs", Outcome.WRONG, partial(_query_held_out, list(right))),
            reply_control("no answer", Outcome.UNREADABLE, "I cannot tell."),
        )

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        max_depths = dict(zip(Strength, self.baseline_depths, strict=True))
        return self.search(brief, max_depths[strength])

    def search(self, brief: Brief, max_depth: int) -> Script:
        """Keeps every chain of up to `max_depth` steps that fits, and guesses "no change" where none does."""
        task = self._read_task(brief)
        candidates, allowed = task.chains(min(task.depth, max_depth)), queryable(task.held_out)
        for _ in range(read_budget(brief.prompt)):
            if not candidates.count or task.is_settled(candidates):
                break
            seen = yield Move(f"QUERY: {candidates.best_query(allowed)}")
            candidates.observe(*read_results(seen.text)[0])
        unchanged = {x: x for x in task.held_out}
        yield Move(write_answer(unchanged | candidates.settled(task.held_out)))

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


def build_case(prompt: str, steps: list[str], values: list[int], held_out: list[int], queries: int) -> Case:
    key = {"steps": steps, "predictions": [values[x] for x in held_out], "queries_needed": queries}
    return Case(Brief(prompt), {"values": values, "held_out": held_out}, key)


def _last_predictions(transcript: Transcript, held_out: Sequence[int]) -> dict[int, int]:
    """The last predictions that came in time. Those that were followed by queries were a draft."""
    turns = transcript.turns
    if transcript.ending is Ending.OUT_OF_TIME:
        turns = turns[:-1]
    for turn in reversed(turns):
        if turn.facts.get("queries"):
            break
        given = read_predictions(turn.move.text, held_out)
        if given:
            return given
    return {}


def _mean(played: Played, name: str) -> Estimate:
    share = name in ("settled", "useful_queries")
    return mean_of_trials(played.trials, measure=lambda trial: trial.measures[name], bounded=share)


def _query_measures(task: OracleTask, case: Case, queries: Sequence[int]) -> Json:
    candidates, allowed, gains = task.chains(task.depth), queryable(task.held_out), []
    for x in queries:
        if task.is_settled(candidates):
            break
        before = candidates.count
        if x in allowed:
            candidates.observe(x, case.world["values"][x])
        gains.append(math.log2(before) - math.log2(candidates.count))
    return {
        "queries": len(queries),
        "queries_needed": case.key["queries_needed"],
        "settled": len(candidates.settled(task.held_out)) / len(task.held_out),
        "useful_queries": fmean(gain > 0 for gain in gains) if gains else None,
        "bits_per_query": round(fmean(gains), 3) if gains else None,
    }


def _query_held_out(held_out: Sequence[int]) -> Script:
    seen = yield Move("\n".join(f"QUERY: {x}" for x in held_out))
    yield Move(write_answer(dict.fromkeys(held_out, 0) | dict(read_results(seen.text))))
