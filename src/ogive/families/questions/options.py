"""What may follow a question file's name, as in `-f questions.csv:grader=number`."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import Field, field_validator

from ogive.core.family import Options

AnswerForm: TypeAlias = Literal["letter", "text", "index0", "index1"]

_GRADERS = ("auto", "exact", "number", "choice", "regex")
_FUNCTION = re.compile(r"(.+\.py)(?::(\w+))?")


class QuestionOptions(Options):
    grader: str = Field("auto", description="auto, exact, number, choice, regex, or FILE.py:FUNCTION.")
    tolerance: str = Field(
        "0", coerce_numbers_to_str=True, description="How far a number may be off: 0.01, or 1% of the key."
    )
    match_case: bool = Field(False, description="Whether capital letters matter in text.")
    pattern: str | None = Field(None, min_length=1, description="A regular expression that finds the answer.")
    instruction: bool = Field(True, description="Whether the prompt ends by saying how to give the answer.")
    answer_form: AnswerForm | None = Field(None, description="How the file names the right choice.")
    prompt: str | None = Field(None, min_length=1, description="The column of questions, or several: A+B.")
    answer: str | None = Field(None, min_length=1, description="The column of answers.")
    id: str | None = Field(None, min_length=1, description="The column of ids, or none.")
    level: str | None = Field(None, min_length=1, description="The column of levels, or none.")
    cluster: str | None = Field(None, min_length=1, description="The column of clusters, or none.")
    sheet: str | None = Field(None, min_length=1, description="The sheet of a workbook.")
    log: bool = Field(False, description="Whether the levels are on a logarithmic scale.")
    guess_rate: float | None = Field(None, ge=0, lt=1, description="The pass rate that guessing earns.")

    @property
    def function(self) -> tuple[Path, str] | None:
        """The file and the name of the user's own grader."""
        found = _FUNCTION.fullmatch(self.grader)
        return (Path(found[1]), found[2]) if found else None

    def allowed_error(self, key: Fraction) -> Fraction:
        if self.tolerance.endswith("%"):
            return abs(key) * Fraction(self.tolerance[:-1]) / 100
        return Fraction(self.tolerance)

    @field_validator("grader")
    @classmethod
    def _known_grader(cls, grader: str) -> str:
        if grader in _GRADERS:
            return grader
        found = _FUNCTION.fullmatch(grader)
        if not found:
            raise ValueError(f"choose from {', '.join(_GRADERS)}, or name a function as FILE.py:FUNCTION")
        return f"{Path(found[1]).expanduser().resolve()}:{found[2] or 'grade'}"

    @field_validator("tolerance")
    @classmethod
    def _valid_tolerance(cls, tolerance: str) -> str:
        if not re.fullmatch(r"(\d{1,20}(\.\d{0,20})?|\.\d{1,20})(e-?\d{1,2})?%?", tolerance):
            raise ValueError("give a number such as 0.01, or a share of the key such as 1%")
        return tolerance

    @field_validator("pattern")
    @classmethod
    def _valid_pattern(cls, pattern: str | None) -> str | None:
        try:
            if pattern and re.compile(pattern).groups > 1:
                raise ValueError("it may have only one group: write the others as (?:...)")
        except re.error as error:
            raise ValueError(f"it is not a regular expression ({error})") from None
        return pattern
