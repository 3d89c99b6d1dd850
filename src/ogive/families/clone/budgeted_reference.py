"""The reference that rations its answers. It counts outside the sandbox, where a player cannot reach."""

from collections.abc import Sequence

from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.families.clone.probe_limits import BadTree, parse_tree_within
from ogive.families.clone.programs.disk import Tree
from ogive.families.clone.programs.random_trees import MOST_FILES
from ogive.families.clone.programs.rule_batch import Batch, read_program
from ogive.families.clone.programs.rule_rivals import showing
from ogive.families.clone.programs.rule_tool import apply_rules, parse_rules
from ogive.families.clone.reference_service import ReferenceService
from ogive.families.clone.rule_diagnosis import rule_names

MOST_BYTES = 2000


class BudgetedReference(ReferenceService):
    """An answer is a bit for each file, so the limits on probes and on files bound all that it gives away."""

    def __init__(self, rules: str, budget: int, samples: Sequence[Tree]) -> None:
        super().__init__(samples)
        self._text = rules
        self._rules = parse_rules(rules)
        self._budget = budget
        self._answered: dict[str, tuple[Tree, list[str]]] = {}
        self._refused = 0

    @property
    def probes_left(self) -> int:
        return self._budget - len(self._answered)

    def _reply(self, line: bytes) -> Json:
        if line == b"left":
            return {"left": self.probes_left}
        try:
            return {"skipped": self._answer(parse_tree_within(line, MOST_FILES, MOST_BYTES))}
        except BadTree:
            self._refused += 1
            raise

    def _answer(self, tree: Tree) -> list[str]:
        # A repeat is free, and is not worked out again, so that timing it tells nothing about the rules.
        digest = fingerprint(tree)
        if digest not in self._answered:
            if not self.probes_left:
                raise BadTree(f"All {self._budget} probes have been used.")
            self._answered[digest] = tree, apply_rules(self._rules, tree)
            self._record(*self._answered[digest])
        return self._answered[digest][1]

    def _summary(self) -> Json:
        program, asked = read_program(self._text), Batch([tree for tree, _ in self._answered.values()])
        shown = zip(rule_names(len(program)), showing(program, asked), strict=True)
        return {"triggered": [name for name, trees in shown if trees], "refused": self._refused}
