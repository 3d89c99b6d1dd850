"""What a public card may show of a family: its name and options, and its own part of the card."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ogive.analysis.public.placeholders import Placeholders, only
from ogive.analysis.public.settings import public_settings
from ogive.core.cases import Case, Draw
from ogive.core.caveats import Caveat
from ogive.core.family import Design, Family, Played
from ogive.core.findings import Difference, Findings, Quantity, Section, Table
from ogive.core.moves import Json
from ogive.core.study_records import Condition
from ogive.core.transcripts import Transcript, Trial, Verdict
from ogive.families.registry import is_file, is_question_file, with_options

# The families whose own tables and notes may be shown, each with the options that may.
_SHOWN_OPTIONS = {
    "digits": ("operation",),
    "recall": ("hops", "high"),
    "sat": ("variables", "low", "high"),
    "sat-size": (),
    "arithmetic": ("width", "registers"),
    "constraints": ("solvable", "framing", "actions"),
    "constraints-shell": ("solvable",),
    "oracle": (),
    "oracle-tools": (),
    "clone-gitignore": (),
    "clone": ("rules",),
    "codebase": ("top",),
    "inventory": ("size", "islands", "closed_book"),
    "inventory-estate": (),
    "reasoning-gym": ("task", "dial", "low", "high", "step", "log", "guess_rate"),
}
# Options that are shown by name alone. Any other is folded into `other`, since the user wrote its name too.
_HIDDEN_OPTIONS = {"inventory": ("estate", "url", "questions"), "codebase": ("pack", "plant")}
_SEED_OPTIONS = ("estate",)  # With these the cases are still ogive's own.
_OWN_WORDS = {"inventory": ("tier", "answer_type", "island")}  # Tags, even of the user's cases.
_FACTS_OF_ANY_FAMILY = ("sandbox", "image", "bank")
_DESIGN_FIELDS = (
    "schedule trials levels start curve guess dealt shuffled multi_turn minutes episode_tokens sandboxed"
)
CLUSTER = "cluster"


class PublicNames(NamedTuple):
    family: str
    family_name: str
    options: Json


def public_names(condition: Condition, hide: Placeholders) -> PublicNames:
    """A file keeps a suffix, which tells what kind of family it holds."""
    loaded_by, options = condition.family_name, _options(condition, hide)
    if is_question_file(loaded_by):
        number = hide.number("questions", condition.family)
        return PublicNames(f"private questions {number}", f"private-questions-{number}.jsonl", {})
    name = condition.family.partition(":")[0]
    if is_file(loaded_by):
        loaded_by = f"{hide.hidden(loaded_by)}.py"
    return PublicNames(with_options(name, options), loaded_by, options)


def public_facts(condition: Condition, hide: Placeholders) -> Json:
    if _is_built_in(condition):
        return public_settings(condition.facts, hide)
    known = {name: value for name, value in condition.facts.items() if name in _FACTS_OF_ANY_FAMILY}
    others = {name: value for name, value in condition.facts.items() if name not in known}
    return public_settings({**known, "cases": others} if others else known, hide)


def public_design(design: Design, condition: Condition) -> Design:
    advice = " harder easier" if _is_built_in(condition) else ""
    return only(design, _DESIGN_FIELDS + advice, cluster=design.cluster and CLUSTER)


def _is_built_in(condition: Condition) -> bool:
    return condition.family_name in _SHOWN_OPTIONS or is_question_file(condition.family_name)


def _options(condition: Condition, hide: Placeholders) -> Json:
    family = condition.family_name
    if is_question_file(family):
        return {}
    options, others = {}, {}
    for name, value in condition.options.items():
        if _is_shown(family, name, value):
            options[name] = value
        elif (family, name) == ("inventory", "judge"):
            options[name] = hide.name(value)
        elif name in _HIDDEN_OPTIONS.get(family, ()):
            options[name] = hide.hidden(value)
        else:
            others[name] = value
    return {**options, "other": hide.hidden(others)} if others else options


def _is_shown(family: str, option: str, value: Any) -> bool:
    if family == "codebase" and option in _HIDDEN_OPTIONS[family]:
        from ogive.families.codebase.pack import built_in_names

        return {name.strip() for name in value.split(",")} <= built_in_names()
    return option in _SHOWN_OPTIONS.get(family, ())


def _has_users_cases(condition: Condition) -> bool:
    family = condition.family_name
    hidden = {name for name, value in condition.options.items() if not _is_shown(family, name, value)}
    return family not in _SHOWN_OPTIONS or bool(hidden - {*_SEED_OPTIONS, "judge"})


class PublicFamily(Family):
    """The one way from private trials to a public card: a family's own results, less what may not be shown.

    `trials` are the private ones, by public label and number.
    """

    def __init__(
        self,
        family: Family,
        condition: Condition,
        trials: Mapping[str, Mapping[int, Trial]],
        grader_version: int,
        hide: Placeholders,
    ) -> None:
        self._family, self._trials, self._hide = family, trials, hide
        self._built_in = _is_built_in(condition)
        self._has_tables = condition.family_name in _SHOWN_OPTIONS
        self._masks_tags = self._built_in and _has_users_cases(condition)
        self._own_words = _OWN_WORDS.get(condition.family_name, ())
        self.design = public_design(family.design, condition)
        self.name = public_names(condition, hide).family  # type: ignore[misc]
        self.summary = family.summary if self._built_in else ""  # type: ignore[misc]
        self.grader_version = grader_version  # type: ignore[misc]

    def generate(self, draw: Draw) -> Case:
        raise NotImplementedError

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        raise NotImplementedError

    def measure(self, played: Played) -> Findings:
        found = self._family.measure(self._private(played))
        # A measure in words may quote a case or a reply.
        numbers = {name: value for name, value in found.measures.items() if not _has_words(value)}
        headline = found.headline and self._quantity(found.headline)
        return Findings(headline, numbers if self._built_in else {}, caveats=self._caveats(found.caveats))

    def section(self, players: Sequence[Played]) -> Section:
        found = self._family.section([self._private(played) for played in players])
        blocks = [block for block in found.blocks if not (isinstance(block, Table) and block.private)]
        return Section(tuple(blocks) if self._has_tables else (), caveats=self._caveats(found.caveats))

    def differences(self, players: Sequence[Played]) -> Sequence[Difference]:
        found = self._family.differences([self._private(played) for played in players])
        names = "a b resolved p p_holm on spending threshold_diff" + (" method" if self._built_in else "")
        return [only(each, names, quantity=self._quantity(each.quantity)) for each in found]

    def _private(self, played: Played) -> Played:
        trials = [self._trials[played.player][trial.id] for trial in played.trials]
        if self._masks_tags:
            trials = [replace(trial, tags=self._masked(trial.tags)) for trial in trials]
        return replace(played, trials=trials)

    def _masked(self, tags: Json) -> Json:
        """Such as the names of the user's packs, which a table would group by."""
        masked = dict(tags)
        for name, value in tags.items():
            if value and isinstance(value, str) and name not in self._own_words:
                masked[name] = self._hide.numbered(name, value)
        return masked

    def _quantity(self, quantity: Quantity) -> Quantity:
        label = quantity.label if self._built_in else self._hide.numbered("measure", quantity.label)
        return only(quantity, "estimate share", label=label)

    def _caveats(self, caveats: Sequence[Caveat]) -> Sequence[Caveat]:
        if self._built_in or not caveats:
            return caveats
        flagged = any(caveat.flagged for caveat in caveats)
        cure = "Read them before you rely on this result." if flagged else ""
        return [
            Caveat("family-note", "The family's own notes are on the private card.", cure, flagged=flagged)
        ]


def _has_words(value: object) -> bool:
    if isinstance(value, Mapping):
        return any(map(_has_words, value.values()))
    if isinstance(value, list | tuple):
        return any(map(_has_words, value))
    return isinstance(value, str)
