"""A family of your own. Try it: ogive run baseline/medium -f examples/sorting.py"""

import re
from random import Random

import ogive


class Sorting(ogive.TextFamily):
    name = "sorting"
    summary = "Put whole numbers in rising order."
    dial = ogive.Dial("numbers", 2, 500, log=True)

    class Options(ogive.Options):
        largest: int = 9999

    def pose(self, level: int, random: Random) -> tuple[str, list[int]]:
        numbers = random.sample(range(self.options.largest + 1), level)
        prompt = (
            f"Sort these numbers, smallest first: {' '.join(map(str, numbers))}\n"
            "End with one line: ANSWER: <the numbers, separated by spaces>"
        )
        return prompt, sorted(numbers)

    def check(self, reply: str, key: list[int]) -> bool | None:
        given = re.findall(r"-?\d+", ogive.final_answer(reply) or "")
        return given == list(map(str, key)) if given else None

    def solution(self, key: list[int]) -> str:
        return f"ANSWER: {' '.join(map(str, key))}"

    def mistakes(self, key: list[int]) -> list[str]:
        return [self.solution(key[::-1]), self.solution(key[1:])]

    def attempt(self, strength: str, prompt: str, random: Random) -> str:
        """A bubble sort that stops after so many passes."""
        numbers = [int(word) for word in re.findall(r"\d+", prompt)]
        for _ in range({"weak": 3, "medium": 15, "strong": 80}[strength]):
            for i in range(len(numbers) - 1):
                numbers[i : i + 2] = sorted(numbers[i : i + 2])
        return self.solution(numbers)
