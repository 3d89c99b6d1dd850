"""A puzzle as text, and back again for the baselines, which see only what a model sees."""

import re

from ogive.families.puzzles.puzzle import Constraint, Kind, Puzzle

_SENTENCES = {
    Kind.DIFFERENT: "{a} and {b} are different",
    Kind.SAME: "{a} and {b} are the same",
    Kind.IS: "{a} is {p}",
    Kind.IS_NOT: "{a} is not {p}",
    Kind.CONDITIONAL: "If {a} is {p}, then {b} is {q}",
    Kind.AT_MOST: "At most {count} of {group} {be} {p}",
    Kind.AT_LEAST: "At least {count} of {group} {be} {p}",
    Kind.EXACTLY: "Exactly {count} of {group} {be} {p}",
}
_FIELDS = {name: rf"(?P<{name}>\w+)" for name in ("a", "b", "p", "q", "count", "be")}
_PATTERNS = {kind: text.format(**_FIELDS, group=r"(?P<group>[\w, ]+)") for kind, text in _SENTENCES.items()}


def sentence(rule: Constraint) -> str:
    return _SENTENCES[rule.kind].format(
        **dict(zip("ab", rule.entities, strict=False)),
        **dict(zip("pq", rule.properties, strict=False)),
        group=", ".join(rule.entities),
        count=rule.count,
        be="is" if rule.count == 1 else "are",
    )


def numbered(puzzle: Puzzle, number: int) -> str:
    return f"{number}. {sentence(puzzle.constraints[number - 1])}."


def describe(puzzle: Puzzle) -> str:
    lines = [
        f"Entities: {', '.join(puzzle.entities)}",
        f"Properties: {', '.join(puzzle.properties)}",
        "An entity holds one property at a time.",
        "",
        "Constraints:",
        *(numbered(puzzle, number + 1) for number in range(len(puzzle.constraints))),
    ]
    return "\n".join(lines)


def read_puzzle(text: str) -> Puzzle:
    """The puzzle that `describe` put somewhere in the text."""
    entities, properties = re.findall(r"^(?:Entities|Properties): (.+)$", text, re.MULTILINE)
    rules = map(_read_constraint, re.findall(r"^\d+\. (.+)\.$", text, re.MULTILINE))
    return Puzzle(tuple(entities.split(", ")), tuple(properties.split(", ")), tuple(rules))


def _read_constraint(text: str) -> Constraint:
    for kind, pattern in _PATTERNS.items():
        found = re.fullmatch(pattern, text)
        if found:
            fields = found.groupdict()
            entities = [fields[x] for x in "ab" if x in fields]
            if kind.counting:
                entities = fields["group"].split(", ")
            properties = [fields[x] for x in "pq" if x in fields]
            return Constraint(kind, tuple(entities), tuple(properties), int(fields.get("count", 0)))
    raise ValueError(f"Not a constraint: {text!r}")
