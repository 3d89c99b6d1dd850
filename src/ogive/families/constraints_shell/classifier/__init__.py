"""Finds the techniques in a player's program without running it. Where it cannot tell, it says unknown."""

from enum import StrEnum

from ogive.families.constraints_shell.classifier.python_rules import python_techniques
from ogive.families.constraints_shell.classifier.shell_rules import shell_techniques
from ogive.families.constraints_shell.classifier.techniques import Technique


class Language(StrEnum):
    PYTHON = "Python"
    SHELL = "shell"
    OTHER = "another language"


def techniques_in(text: str, language: Language) -> dict[Technique, str]:
    """Each technique, with the first line that shows it or the reason why it is unknown."""
    if language is Language.PYTHON:
        return python_techniques(text)
    if language is Language.SHELL:
        return shell_techniques(text)
    return {Technique.UNKNOWN: "not Python or shell"}
