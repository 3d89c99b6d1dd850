"""A family with a tool. Try it: ogive run baseline/medium -f examples/coins/ogive_coins.py"""

import math
import re

import ogive


class Coins(ogive.ToolFamily):
    name = "coins"
    summary = "Find the one heavy coin with a balance."
    dial = ogive.Dial("coins", 20, 2000, log=True)

    def max_calls(self, level):
        return math.ceil(math.log(level, 3)) + 1

    def pose(self, level, random):
        heavy = random.randint(1, level)
        prompt = (
            f"Of {level} coins, numbered from 1, one is heavier than the others. Find it. You may weigh "
            f"{self.max_calls(level)} times, and no more. Then end with one line: ANSWER: <its number>"
        )
        return prompt, {"coins": level, "heavy": heavy}, heavy

    @ogive.tool
    def weigh(self, state, left: list[int], right: list[int]) -> str:
        """Put as many coins on each pan of a balance, and learn which pan sinks."""
        coins = {*left, *right} & set(range(1, state["coins"] + 1))
        if not len(coins) == 2 * len(left) == 2 * len(right):
            return "Each pan needs the same number of coins, and each coin must exist and be used once."
        if state["heavy"] not in coins:
            return "neither"
        return "left" if state["heavy"] in left else "right"

    def check(self, reply, key, state):
        answer = ogive.read_integer(reply)
        return None if answer is None else answer == key

    def solution(self, key):
        return [("weigh", {"left": [1], "right": [2]}), f"ANSWER: {key}"]

    def mistakes(self, key):
        return [self.solution(key + 1)]

    def attempt(self, strength, prompt, random):
        """Weighs a third against a third, but can handle only so many coins on a pan."""
        coins, weighings = map(int, re.findall(r"Of (\d+) .* weigh (\d+)", prompt)[0])
        suspects = list(range(1, coins + 1))
        for _ in range(weighings):
            size = min(round(len(suspects) / 3), {"weak": 5, "medium": 20, "strong": 80}[strength])
            left, right, rest = suspects[:size], suspects[size : 2 * size], suspects[2 * size :]
            sinks = yield "weigh", {"left": left, "right": right}
            suspects = {"left": left, "right": right, "neither": rest}[sinks]
        return f"ANSWER: {random.choice(suspects)}"
