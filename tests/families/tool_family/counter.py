"""A small family whose state decides the verdict. The tests edit it to give it faults."""

import asyncio
from typing import Annotated, Literal

from pydantic import Field

import ogive

SHARED = []


class Counter(ogive.ToolFamily):
    name = "counter"
    dial = ogive.Dial("target", 1, 9)

    def max_calls(self, level):
        return 2 * level + 1

    def pose(self, level, random):
        word = f"w{random.randrange(10**6)}"
        return f"Count to {level}, and say the word.", {"count": 0, "target": level, "word": word}, word

    @ogive.tool
    def add(self, state, amount: Annotated[int, Field(ge=0, le=1)] = 1) -> int:
        """Adds to the count.

        Args:
            amount: How much.
        """
        state["count"] += amount
        return state["count"]

    @ogive.tool
    async def peek(self, state, json: Literal["word", "count"]):
        """Gives the word, once the count is right."""
        await asyncio.sleep(0)
        return state[json] if state["count"] == state["target"] else "Not yet."

    def check(self, reply, key, state):
        return reply == key and state["count"] == state["target"]

    def solution(self, key):
        while (yield "peek", {"json": "word"}) != key:
            yield "add", {}
        return key

    def mistakes(self, key):
        return [key, (step for step in [("add", {})] * 99)]
