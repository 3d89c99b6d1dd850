"""Reading a player's final answer. Decoration never spoils a right one, and nothing loose earns credit."""

from ogive.families.answers.assignment import read_assignment
from ogive.families.answers.decoration import undecorated
from ogive.families.answers.integer import read_integer
from ogive.families.answers.labels import answer_texts, final_answer
from ogive.families.answers.reasoning import visible_text

# The grader version of each family whose verdicts rest on these readers. Raise it when a reading changes.
READER_VERSION = 2

__all__ = [
    "READER_VERSION",
    "answer_texts",
    "final_answer",
    "read_assignment",
    "read_integer",
    "undecorated",
    "visible_text",
]
