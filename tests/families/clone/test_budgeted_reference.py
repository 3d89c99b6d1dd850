import asyncio
import json

from ogive.families.clone.budgeted_reference import BudgetedReference

RULES = "if py: set skip\nif md: set skip\n"
FILE = ["x", 0o644]


def ask(reference, *requests):
    """The replies to requests that are sent all at once, and then the record."""

    async def asking():
        lines = (each if isinstance(each, bytes) else json.dumps(each).encode() for each in requests)
        replies = await asyncio.gather(*map(reference.reply, lines))
        return list(map(json.loads, replies)), await reference.close()

    return asyncio.run(asking())


def test_the_budget_holds_and_repeats_are_free():
    first, sample = {"a.py": FILE, "b": FILE}, {"c": FILE}
    again = dict(reversed(first.items()))
    replies, record = ask(
        BudgetedReference(RULES, 2, [sample]), first, again, b"left", sample, {"d.md": FILE}, first, b"left"
    )
    assert replies == [
        *[{"skipped": ["a.py"]}] * 2,
        {"left": 1},
        {"skipped": []},
        {"error": "All 2 probes have been used."},
        {"skipped": ["a.py"]},
        {"left": 0},
    ]
    kept = [{"tree": first, "skipped": ["a.py"]}]
    assert record == {"asked": 2, "own": 1, "refused": 1, "triggered": ["rule 1"], "kept": kept}


def test_a_probe_that_is_too_large_is_refused_and_costs_nothing():
    many = {f"{n}.py": FILE for n in range(17)}
    replies, record = ask(BudgetedReference(RULES, 5, []), many, {"a": ["x" * 2001, 0o644]}, [{}], b"left")
    for reply, complaint in zip(replies, ("16 files", "2,000 bytes", "one JSON object"), strict=False):
        assert complaint in reply["error"]
    assert replies[-1] == {"left": 5}
    assert (record["asked"], record["refused"], record["triggered"]) == (0, 3, [])


def test_a_rule_that_shows_in_a_sample_that_was_paid_for_is_triggered():
    sample = {"a.md": FILE}
    assert ask(BudgetedReference(RULES, 5, [sample]), sample, {})[1]["triggered"] == ["rule 2"]
