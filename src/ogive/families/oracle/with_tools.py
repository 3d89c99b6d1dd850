"""The `oracle-tools` family: the hidden functions of `oracle`, queried through a tool.

It is written as a user's own family is, on the public members of `ToolFamily` alone.
"""

from collections.abc import Generator
from random import Random
from typing import Annotated, Any

from pydantic import Field

from ogive.core.cases import Dial
from ogive.families.oracle import messages
from ogive.families.oracle.candidate_chains import CandidateChains
from ogive.families.oracle.family import MAX_QUERIES_NEEDED, Oracle, draw_function
from ogive.families.oracle.prompt import describe_function, read_depth, read_menu
from ogive.families.oracle.reference_search import SIZE, OracleTask, queryable
from ogive.families.tool_family import ToolFamily, tool

_SEARCH_DEPTHS = {"weak": 2, "medium": 5, "strong": 8}
_INSTRUCTIONS = """\
Predict f at these inputs, which you cannot query: {{{held_out}}}.

You have {budget} queries of other inputs, through the tool. One more fails the task.

To finish, call no tool, and write one line with all your predictions:
ANSWER: {template}"""


class OracleTools(ToolFamily):
    name = "oracle-tools"
    summary = "Query a hidden function through a tool, then predict it at 10 other inputs."
    dial: Dial = Oracle.dial

    def pose(self, level: int, random: Random) -> tuple[str, dict[str, Any], list[list[int]]]:
        function = draw_function(random, level)
        held_out, values = function.held_out, function.values
        instructions = _INSTRUCTIONS.format(
            held_out=", ".join(map(str, held_out)),
            budget=self.max_calls(level),
            template=messages.write_template(held_out),
        )
        prompt = f"{describe_function(function.menu, level)}\n\n{instructions}"
        # The tool cannot give away what it does not hold.
        known = [None if x in held_out else y for x, y in enumerate(values)]
        return prompt, {"values": known}, [[x, values[x]] for x in held_out]

    def max_calls(self, level: int) -> int:
        return MAX_QUERIES_NEEDED

    @tool
    def query(self, state: dict[str, Any], x: Annotated[int, Field(ge=0, lt=SIZE)]) -> str:
        """Gives f(x)."""
        value = state["values"][x]
        return f"{x} cannot be queried." if value is None else messages.write_result(x, value)

    def check(self, reply: str, key: list[list[int]], state: dict[str, Any]) -> float | None:
        given = messages.read_predictions(reply, [x for x, _ in key])
        return sum(given.get(x) == y for x, y in key) / len(key) if given else None

    def solution(self, key: list[list[int]]) -> str:
        return messages.write_answer({pair[0]: pair[1] for pair in key})

    def mistakes(self, key: list[list[int]]) -> list[Any]:
        (first, value), *rest = key
        too_many = [("query", {"x": 0})] * (self.max_calls(1) + 1)
        return [self.solution([[first, value + 1], *rest]), [*too_many, self.solution(key)]]

    def attempt(self, strength: str, prompt: str, random: Random) -> Generator[Any, str, str]:
        """Keeps every chain that fits, up to some depth, and guesses "no change" where none does."""
        menu, depth, held_out = read_menu(prompt), read_depth(prompt), messages.read_held_out(prompt)
        task = OracleTask(lambda steps: CandidateChains(menu, steps), depth, held_out)
        candidates = task.chains(min(depth, _SEARCH_DEPTHS[strength]))
        for _ in range(self.max_calls(depth)):
            if not candidates.count or task.is_settled(candidates):
                break
            result = yield "query", {"x": candidates.best_query(queryable(held_out))}
            candidates.observe(*messages.read_results(result)[0])
        return messages.write_answer({x: x for x in held_out} | candidates.settled(held_out))
