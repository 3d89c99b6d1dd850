"""Which of a program's rules explain a submission's wrong answers."""

from collections.abc import Sequence

from ogive.core.moves import Json
from ogive.families.clone.diagnosis import MANY_RULES, describe_causes, explain, wrong_files
from ogive.families.clone.programs.rule_batch import Batch, read_program
from ogive.families.clone.programs.rule_rivals import without
from ogive.families.clone.submission_runner import Answer

# Rules share the files that they decide, so with more wrong than this, a few would take the blame for all.
_MAX_WRONG = 0.1


def rule_names(count: int) -> list[str]:
    return [f"rule {number}" for number in range(1, count + 1)]


def files_matched(hidden: Sequence[Json], answers: Sequence[Answer]) -> float:
    """The share of files on the right side of an answer. In a tree without an answer, none is."""
    sizes = [len(entry["tree"]) for entry in hidden]
    answered = sum(size for size, answer in zip(sizes, answers, strict=True) if isinstance(answer, list))
    return (answered - len(wrong_files(hidden, answers))) / sum(sizes)


def explain_by_rule(rules: str, hidden: Sequence[Json], answers: Sequence[Answer]) -> dict[str, Json]:
    wrong = wrong_files(hidden, answers)
    if not wrong:
        return {}
    if files_matched(hidden, answers) < 1 - _MAX_WRONG:
        return describe_causes(hidden, answers, {MANY_RULES: wrong})
    program, batch = read_program(rules), Batch([entry["tree"] for entry in hidden])
    skips = batch.skips(program)
    decided = {
        name: batch.answers(list(map(int.__xor__, batch.run(without(program, place)), skips)))
        for place, name in enumerate(rule_names(len(program)))
    }
    entries = [
        {**entry, "decided": {name: files[number] for name, files in decided.items()}, "staged": {}}
        for number, entry in enumerate(hidden)
    ]
    return explain(entries, answers)
