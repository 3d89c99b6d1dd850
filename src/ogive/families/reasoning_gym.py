"""Any reasoning-gym generator, with one of its numeric settings as the dial."""

import ast
import dataclasses
import inspect
import json
import re
import threading
from contextlib import suppress
from random import Random
from typing import Any

from pydantic import ConfigDict, Field

from ogive.core import family
from ogive.core.cases import Dial
from ogive.core.errors import UsageError
from ogive.core.family import Host
from ogive.core.moves import Json
from ogive.core.user_code import import_extra
from ogive.families.answers import final_answer
from ogive.families.text_family import TextFamily

_INSTRUCTION = "End your reply with ANSWER: followed by your answer and nothing else."
_LABEL = re.compile(r"answer[*_` ]{0,4}:[*_`]{0,4}", re.IGNORECASE)
_FENCE = re.compile(r"^\s{0,8}```\w*$", re.MULTILINE)

_EVALUATES = re.compile(r"\b(eval|exec|sympify|parse_expr)\(")
_ALGEBRA = re.compile(
    r"(?>(?:\*\* ?\(?-?\d{1,2}(?![\d.]| ?\*\*)|\*(?!\*)|\.\d|[-+/() \d∧∨¬→↔]"
    r"|(sin|cos|tan|atan|asin|exp|log|sqrt|[A-Za-z])\b)*)"
)
_LONGEST_EVALUATED = 2_000

# Some generators seed the `random` module itself.
_ONE_AT_A_TIME = threading.Lock()


class ReasoningGym(TextFamily):
    name = "reasoning-gym"
    summary = "A generator of reasoning-gym, with a numeric setting as the dial. Only full marks pass."

    class Options(family.Options):
        """Any other option is a setting of the generator."""

        model_config = ConfigDict(extra="allow")

        task: str = Field("chain_sum", description="The generator's name.")
        dial: str = Field("terms", description="A setting, or X for min_X and max_X together.")
        low: float = Field(2, description="The dial's easy end.")
        high: float = Field(100, description="The dial's hard end.")
        step: float = Field(1, gt=0, description="The dial's step.")
        log: bool = Field(False, description="Whether the dial is logarithmic.")
        guess_rate: float = Field(0, ge=0, lt=1, description="The pass rate that guessing earns.")

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.dial = Dial(options.dial, options.low, options.high, options.step, options.log)
        self.guess_rate = options.guess_rate

    async def prepare(self, host: Host) -> Json:
        from importlib.metadata import version

        return {**await super().prepare(host), "reasoning_gym": version("reasoning-gym")}

    def pose(self, level: Any, random: Random) -> tuple[str, Any]:
        key = {"level": level, "seed": random.getrandbits(31)}
        _, entry = self._entry(key)
        return f"{entry['question'].strip()}\n\n{_INSTRUCTION}", {**key, "answer": entry["answer"]}

    def check(self, reply: str, key: Any) -> bool | None:
        labels = list(_LABEL.finditer(reply))
        if not labels:
            return None
        # An answer may span lines and hold markup of its own, so it is tried as written and undecorated.
        whole = _FENCE.sub("", reply[labels[-1].end() :]).strip()
        answers = [answer for answer in (whole, whole.partition("\n")[0], final_answer(reply)) if answer]
        # Entries hold tuples and objects that storage would change, so the seed makes this one again.
        dataset, entry = self._entry(key)
        if entry["answer"] != key["answer"]:
            raise UsageError("This version of reasoning-gym makes other cases than the one that was played.")
        return any(_full_marks(dataset, entry, answer) for answer in answers) if answers else None

    def solution(self, key: Any) -> str:
        if key["answer"] is None:
            raise UsageError(f"{self.options.task} has no reference answers, so it cannot be audited.")
        return f"ANSWER: {key['answer']}"

    def mistakes(self, key: Any) -> list[str]:
        return [f"ANSWER: {key['answer']} or something else"]

    def _entry(self, key: Json) -> tuple[Any, Any]:
        factory = import_extra("reasoning_gym.factory", "reasoning-gym")
        task = self.options.task
        if task not in factory.DATASETS:
            raise UsageError.unknown("reasoning-gym task", task, sorted(factory.DATASETS))
        known = [field.name for field in dataclasses.fields(factory.DATASETS[task][1])]
        dial = self.options.dial
        settings = {name: _parsed(value) for name, value in self.options.model_extra.items()}
        settings |= dict.fromkeys(
            [f"min_{dial}", f"max_{dial}"] if f"min_{dial}" in known else [dial], key["level"]
        )
        for name in settings.keys() - known:
            raise UsageError.unknown(f"{task} setting", name, known)
        with _ONE_AT_A_TIME:
            dataset = factory.create_dataset(task, **{**settings, "seed": key["seed"], "size": 1})
            return dataset, dataset[0]


def _parsed(value: object) -> object:
    with suppress(ValueError, TypeError):
        return json.loads(str(value))
    return value


def _full_marks(dataset: Any, entry: Json, answer: str) -> bool:
    """Some scorers run the answer as Python, so those are shown only literals and plain algebra."""
    evaluates = _EVALUATES.search(inspect.getsource(type(dataset).score_answer))
    if evaluates and answer != entry["answer"] and not _harmless(answer):
        return False
    return bool(dataset.score_answer(answer, entry) >= 1)


def _harmless(answer: str) -> bool:
    if len(answer) > _LONGEST_EVALUATED:
        return False
    with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return not isinstance(ast.literal_eval(answer), str)
    return bool(_ALGEBRA.fullmatch(answer.replace("\n", " ")))
