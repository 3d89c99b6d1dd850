"""What an audit asks of a question's grader, and of the file as a whole."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from string import ascii_uppercase

from ogive.core.cases import Case
from ogive.core.family import Control
from ogive.core.text import clip, counted
from ogive.core.transcripts import Outcome, Verdict
from ogive.families.answers.controls import reply_control
from ogive.families.questions.numbers import key_number
from ogive.families.questions.options import QuestionOptions
from ogive.families.questions.question import Question

_MAX_PLACES = 5
_NOTABLE_GAIN = 0.1  # Over guessing, for a reply that never changes.
_STANDARD_ERRORS = 3


def reader_controls(case: Case, options: QuestionOptions) -> list[Control]:
    """For the graders that read a final answer, and know what a right one is."""
    answers = case.key["answers"]
    replies = [(f"the answer {clip(each, 30)}", Outcome.PASS, f"ANSWER: {each}") for each in answers]
    replies += [
        ("a right answer in reasoning only", Outcome.UNREADABLE, f"<think>ANSWER: {answers[0]}</think>"),
        ("no reply", Outcome.UNREADABLE, ""),
    ]
    wrong = _wrong_answer(case, options)
    if wrong:
        replies += [
            ("a wrong answer", Outcome.WRONG, f"ANSWER: {wrong}"),
            ("a right draft, then a wrong answer", Outcome.WRONG, f"ANSWER: {answers[0]}\nANSWER: {wrong}"),
            ("two answers", Outcome.UNREADABLE, f"ANSWER: {answers[0]} or {wrong}"),
        ]
    return [reply_control(*reply) for reply in replies]


def failing_controls(case: Case, grade: Callable[[str], Verdict]) -> list[Control]:
    """For a pattern or a function, whose right replies ogive cannot write."""
    controls = []
    for name, reply in {
        "no reply": "",
        "no idea": "I do not know.",
        "the prompt echoed": case.brief.prompt,
    }.items():
        expected = Outcome.UNREADABLE if grade(reply).outcome is Outcome.UNREADABLE else Outcome.WRONG
        controls.append(reply_control(name, expected, reply))
    return controls


def _wrong_answer(case: Case, options: QuestionOptions) -> str | None:
    key = case.key
    if key["grader"] == "choice":
        letters = ascii_uppercase[: len(key["choices"])] or ascii_uppercase
        return next((letter for letter in letters if letter not in key["answers"]), None)
    if key["grader"] == "number":
        values = [abs(number.value) for number in map(key_number, key["answers"]) if number]
        return str(math.ceil(100 * (max(values) + options.allowed_error(max(values)))) + 1)
    return "something else"


def guess_rate(questions: Sequence[Question]) -> float:
    """What a random pick earns, among a question's choices or between yes and no."""
    words = {str(answer).casefold() for question in questions for answer in question.answers}
    if words and (words <= {"yes", "no"} or words <= {"true", "false"}):
        return 0.5
    # Where the choices are part of the prompt, the letters that are ever right stand for them.
    letters = {answer for each in questions if each.grader == "choice" for answer in each.answers}
    offered = ascii_uppercase.index(max(letters, default="A")) + 1
    choices = [each for each in questions if each.grader == "choice"]
    rate = sum(len(each.answers) / (len(each.choices) or max(offered, 2)) for each in choices) / len(
        questions
    )
    return min(rate, 0.5)


def empty_keys(questions: Sequence[Question]) -> str | None:
    empty = [question for question in questions if not question.answers]
    if not empty:
        return None
    return (
        f"{counted(len(empty), 'question')} with an empty answer: {_places(empty)}. Fill in or remove each."
    )


def file_objections(questions: Sequence[Question]) -> Iterator[str]:
    if problem := empty_keys(questions):
        yield problem
    yield from _duplicates(questions)
    repeated = [each for each in questions if len(set(each.choices)) < len(each.choices)]
    if repeated:
        yield f"{counted(len(repeated), 'question')} with the same choice twice: {_places(repeated)}."
    yield from _constant_answer([each for each in questions if each.answers and each.grader != "function"])


def _duplicates(questions: Sequence[Question]) -> Iterator[str]:
    alike = defaultdict(list)
    for question in questions:
        alike[" ".join(question.text.casefold().split()), frozenset(question.choices)].append(question)
    for group in alike.values():
        if len(group) > 1:
            conflict = ", with different answers" if len(set(map(_meaning, group))) > 1 else ""
            yield f"Duplicate questions{conflict}: {_places(group)}. Keep one."


def _meaning(question: Question) -> frozenset[str]:
    if question.choices and question.grader == "choice":
        return frozenset(question.choices[ascii_uppercase.index(letter)] for letter in question.answers)
    return frozenset(str(answer).casefold() for answer in question.answers)


def _constant_answer(questions: Sequence[Question]) -> Iterator[str]:
    counts = Counter(answer for each in questions for answer in {a.casefold() for a in each.answers})
    if not counts:
        return
    answer, count = counts.most_common(1)[0]
    share, chance = count / len(questions), guess_rate(questions) or 1 / max(len(counts), 2)
    luck = _STANDARD_ERRORS * math.sqrt(chance * (1 - chance) / len(questions))
    if share > chance + max(luck, _NOTABLE_GAIN):
        spelled = next(a for each in questions for a in each.answers if a.casefold() == answer)
        yield (
            f"A constant answer scores well: always giving {clip(spelled, 40)!r} earns {share:.0%}. "
            "Balance the answers, or shuffle the choices."
        )


def _places(questions: Sequence[Question]) -> str:
    places = [f"{each.id} ({each.place})" for each in questions[:_MAX_PLACES]]
    return ", ".join([*places, "…"] if len(questions) > _MAX_PLACES else places)
