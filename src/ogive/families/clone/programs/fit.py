"""A baseline's search: it switches on whichever of the behaviours it knows bring it closer to the reference.

Standard input gives the syntax, the known behaviours with their possible settings, and whether to probe
paths alone. The result is appended to solution.py, which holds the model.
"""

import importlib
import json
import os
import sys
from typing import Any

from ogive.families.clone.programs.client import ask
from ogive.families.clone.programs.disk import Tree, read_tree

_PASSES = 3


def single_files(sample: Tree, rule_file: str, *, blank: bool) -> list[Tree]:
    """A tree for each ordinary file, with only the rule files for company. Blank ones differ only by path."""
    rules = {path: file for path, file in sample.items() if path.split("/")[-1].startswith(rule_file)}
    if blank:
        rules = {path: [text, 0o644] for path, (text, _) in rules.items()}
    return [
        {**rules, path: ["x\n", 0o644] if blank else sample[path]} for path in sample if path not in rules
    ]


def search(syntax: dict[str, str], known: dict[str, list[Any]], trees: list[Tree]) -> dict[str, Any]:
    model_class = importlib.import_module("solution").Model
    answers = [set(ask(tree)) for tree in trees]
    seen = json.dumps(trees)

    def cost(behaviours: dict[str, Any]) -> float:
        """Files wrong, and a little for each behaviour so that one which explains nothing is dropped."""
        model = model_class(syntax, behaviours)
        wrong = sum(
            len(answer ^ set(model.skipped(tree))) for tree, answer in zip(trees, answers, strict=True)
        )
        return wrong + len(behaviours) / 100

    def changed(name: str, setting: Any) -> dict[str, Any]:
        return {key: value for key, value in {**found, name: setting}.items() if value is not None}

    changes = [(name, setting) for name in known for setting in known[name] if _words_in(setting, seen)]
    found: dict[str, Any] = {}
    least = cost(found)
    for _ in range(_PASSES):
        if least < 1:
            break
        costs = [cost(changed(*change)) for change in changes]
        promising = sorted((each, index) for index, each in enumerate(costs) if each < least)
        for change in [changes[index] for _, index in promising] + [(name, None) for name in known]:
            if (trying := changed(*change)) != found and (tried := cost(trying)) < least:
                found, least = trying, tried
    return found


def _words_in(setting: Any, seen: str) -> bool:
    return all(
        part in seen
        for part in (setting if isinstance(setting, list) else [setting])
        if isinstance(part, str)
    )


def main() -> None:
    job = json.load(sys.stdin)
    syntax, blank = job["syntax"], job["paths_only"]
    samples = [read_tree(f"samples/{name}") for name in sorted(os.listdir("samples"))]
    trees = [tree for sample in samples for tree in single_files(sample, syntax["rule_file"], blank=blank)]
    sys.path.insert(0, os.getcwd())
    found = search(syntax, job["known"], trees if blank else samples + trees)
    with open("solution.py", "a") as solution:
        solution.write(f"\nMODEL = Model({syntax!r}, {found!r})\n")
    print("Settled on:", ", ".join(sorted(found)) or "nothing")


if __name__ == "__main__":
    main()
