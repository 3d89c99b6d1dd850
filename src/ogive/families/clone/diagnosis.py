"""Which of a tool's behaviours explain a submission's wrong answers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from ogive.core.moves import Json
from ogive.core.text import clip
from ogive.families.clone.programs.disk import Tree
from ogive.families.clone.submission_runner import Answer
from ogive.families.clone.tree_builder import DEFAULT_MODE

BASICS = "basics"  # It is so often wrong on plain files that nothing finer can be said.
MANY_RULES = "too many rules to tell"
UNEXPLAINED = "unexplained"

_Files: TypeAlias = set[tuple[int, str]]  # By tree and path.

_MAX_PLAIN_WRONG = 0.1
# A behaviour is blamed for wrong files only if they are this many, this share of the files that it
# affects, and this many times as common there as among the plain files, which no behaviour affects.
_MIN_FILES = 3
_MIN_SHARE = 0.1
_MIN_RATIO = 4


def explain(hidden: Sequence[Json], answers: Sequence[Answer]) -> dict[str, Json]:
    """By cause: how many trees it failed, and the smallest of them. A tree without an answer has no cause."""
    wrong = wrong_files(hidden, answers)
    if not wrong:
        return {}
    answered = {n: entry for n, entry in enumerate(hidden) if isinstance(answers[n], list)}
    return describe_causes(hidden, answers, _blame(answered, wrong))


def wrong_files(hidden: Sequence[Json], answers: Sequence[Answer]) -> _Files:
    """Those on the wrong side of an answer. A tree without an answer has none."""
    answered = ((number, answer) for number, answer in enumerate(answers) if isinstance(answer, list))
    return {(n, path) for n, answer in answered for path in set(answer) ^ set(hidden[n]["skipped"])}


def describe_causes(
    hidden: Sequence[Json], answers: Sequence[Answer], blamed: Mapping[str, _Files]
) -> dict[str, Json]:
    """As `explain`, given the wrong files that each cause is blamed for."""
    wrong = wrong_files(hidden, answers)
    failed = {cause: {number for number, _ in files} for cause, files in blamed.items()}
    unexplained = {number for number, _ in wrong}.difference(*failed.values())
    if unexplained:
        failed[UNEXPLAINED] = unexplained
    causes: dict[str, Json] = {}
    for cause, numbers in failed.items():
        # A tree that fails for this cause alone makes the clearest example.
        alone = numbers.difference(*(others for other, others in failed.items() if other != cause))
        smallest = min(sorted(alone or numbers), key=lambda number: _tree_size(hidden[number]["tree"]))
        example = _tree_text(hidden[smallest]["tree"], hidden[smallest]["skipped"], answers[smallest])
        causes[cause] = {"trees": len(numbers), "smallest": example}
    return causes


def missed(causes: Json, answers: Sequence[Answer]) -> list[str] | None:
    """The behaviours among the causes, or None if the submission is too far off for that to mean anything."""
    answered = sum(isinstance(answer, list) for answer in answers)
    if BASICS in causes or MANY_RULES in causes or answered < len(answers) / 2:
        return None
    return sorted(causes.keys() - {UNEXPLAINED})


def _blame(hidden: Mapping[int, Json], wrong: _Files) -> dict[str, _Files]:
    """Attribute wrong files to the behaviour that is most often wrong, set its files aside, and go on.

    First come the files that a behaviour decides, which a submission that lacks it gets wrong. Then come
    the near misses, which one that takes it too far gets wrong.
    """
    tiers = [_by_behaviour(hidden, "decided"), _by_behaviour(hidden, "staged")]
    files = {(number, path) for number, entry in hidden.items() for path in entry["tree"]}
    plain = files.difference(*tiers[0].values(), *tiers[1].values())
    plain_wrong = len(plain & wrong) / max(len(plain), 1)
    if plain_wrong > _MAX_PLAIN_WRONG:
        return {BASICS: wrong}
    min_share = max(_MIN_SHARE, _MIN_RATIO * plain_wrong)
    blamed: defaultdict[str, _Files] = defaultdict(set)
    for tier in tiers:
        while suspect := _likeliest({name: found & files for name, found in tier.items()}, wrong, min_share):
            blamed[suspect] |= tier[suspect] & files & wrong
            files -= tier[suspect]
    return blamed


def _by_behaviour(hidden: Mapping[int, Json], field: str) -> dict[str, _Files]:
    found: defaultdict[str, _Files] = defaultdict(set)
    for number, entry in hidden.items():
        for name, paths in entry[field].items():
            found[name].update((number, path) for path in paths)
    return found


def _likeliest(suspects: Mapping[str, _Files], wrong: _Files, min_share: float) -> str | None:
    counts = ((len(files & wrong), len(files), name) for name, files in suspects.items())
    ranked = [(n / of, n, name) for n, of, name in counts if n >= _MIN_FILES and n / of >= min_share]
    return max(ranked)[2] if ranked else None


def _tree_size(tree: Tree) -> tuple[int, int]:
    return len(tree), sum(len(path) + len(text) for path, (text, _) in tree.items())


def _tree_text(tree: Tree, expected: list[str], answer: Answer) -> str:
    """One line for each file, which says where an answer was wrong."""
    lines = []
    for path, (text, mode) in sorted(tree.items()):
        line = f"{path} {clip(text, 100)!r}"
        if len(text) > 100:
            line += f" ({len(text)} bytes)"
        if mode != DEFAULT_MODE:
            line += f" (mode {mode:o})"
        if (path in expected) != (path in answer):
            line += " <- should be skipped" if path in expected else " <- should be kept"
        lines.append(line)
    return "\n".join(lines)
