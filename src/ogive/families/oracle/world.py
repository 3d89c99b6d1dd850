"""One episode: queries are answered until the predictions come."""

from collections.abc import Container

from ogive.core.cases import Case
from ogive.core.moves import Json, Move, Observation
from ogive.core.text import counted
from ogive.core.transcripts import Ending, Step
from ogive.families.oracle import messages
from ogive.families.oracle.reference_search import queryable


class OracleWorld:
    def __init__(self, case: Case) -> None:
        self._values: list[int] = case.world["values"]
        self._held_out: list[int] = case.world["held_out"]
        self._left = messages.read_budget(case.brief.prompt)
        self._reminded = False

    async def act(self, move: Move, seconds_left: float | None) -> Step:
        given = messages.read_predictions(move.text, self._held_out)
        queries = messages.read_queries(move.text)
        if queries and self._left and (not given or messages.ends_with_queries(move.text)):
            return self._answer(queries[: self._left])
        if len(given) == len(self._held_out):
            return Step(ending=Ending.FINISHED)
        if self._reminded and queries and not given:
            return Step(ending=Ending.OUT_OF_ACTIONS)
        if self._reminded:
            return Step(ending=Ending.FINISHED)
        self._reminded = True
        return Step(Observation(text=self._reminder(given)))

    async def collect(self) -> Json:
        return {}

    def _reminder(self, given: Container[int]) -> str:
        if given:
            unread = ", ".join(f"f({x})" for x in self._held_out if x not in given)
            return f"No single value could be read for {unread}. Write the whole ANSWER line again."
        if not self._left:
            return "No queries are left. Write the ANSWER line."
        return messages.REMINDER

    def _answer(self, queries: list[int]) -> Step:
        self._left -= len(queries)
        self._reminded = False
        results = {x: messages.write_result(x, self._values[x]) for x in queryable(self._held_out)}
        lines = [results.get(x, f"{x} cannot be queried.") for x in queries]
        lines.append(f"{counted(self._left, 'query', 'queries')} left.")
        return Step(Observation(text="\n".join(lines)), {"queries": queries})
