"""One episode: queries are answered until the predictions come."""

from ogive.core.cases import Case
from ogive.core.moves import Json, Move, Observation
from ogive.core.text import counted
from ogive.core.transcripts import Ending, Step
from ogive.families.oracle.functions import queryable
from ogive.families.oracle.wording import QUERIES, REMINDER, read_predictions, read_queries, write_result


class OracleWorld:
    def __init__(self, case: Case) -> None:
        self._values: list[int] = case.world["values"]
        self._held_out: list[int] = case.world["held_out"]
        self._left = QUERIES
        self._reminded = False

    async def act(self, move: Move, seconds_left: float | None) -> Step:
        if read_predictions(move.text, self._held_out):
            return Step(ending=Ending.FINISHED)
        queries = read_queries(move.text)
        if queries and self._left:
            return self._answer(queries[: self._left])
        if self._reminded:
            return Step(ending=Ending.OUT_OF_ACTIONS if queries else Ending.FINISHED)
        self._reminded = True
        return Step(
            Observation(text=REMINDER if self._left else "No queries are left. Write the ANSWER line.")
        )

    async def collect(self) -> Json:
        return {}

    def _answer(self, queries: list[int]) -> Step:
        self._left -= len(queries)
        self._reminded = False
        allowed = queryable(self._held_out)
        lines = [
            write_result(x, self._values[x]) if x in allowed else f"{x} cannot be queried." for x in queries
        ]
        lines.append(f"{counted(self._left, 'query', 'queries')} left.")
        return Step(Observation(text="\n".join(lines)), {"queries": queries})
