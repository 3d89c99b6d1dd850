"""Studies with only the fields that are listed here, so that a new field is private until it is listed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ogive.analysis.public.families import CLUSTER, PublicFamily, public_design, public_facts, public_names
from ogive.analysis.public.placeholders import Placeholders, only
from ogive.analysis.public.settings import public_plan, public_settings
from ogive.analysis.study import Study, StudyRow, with_distinct_labels
from ogive.core.anomalies import ANOMALIES
from ogive.core.caveats import Caveat
from ogive.core.duel_records import StoredDuel
from ogive.core.study_records import Condition, Notice, Spending
from ogive.core.text import row_name
from ogive.core.transcripts import TOO_LONG, Trial
from ogive.families.registry import is_question_file

if TYPE_CHECKING:
    from ogive.analysis.bank.row_scores import BankScore

_TRIAL_FIELDS = (
    "id level repeat outcome score cost_usd seconds turns tool_calls reply_chars usage "
    "lost_turns lost_seconds longest_reply_tokens"
)
_DUEL_FIELDS = "stored_old order margin families max_pairs available largest_deal left_out"
_OTHER_ANOMALY = "The server did not do as asked. The private card says how."
_STOPPED = Caveat("stopped", "The reason is on the private card.")
_WARNING = Caveat("warning", "It is on the private card.")


def public_studies(studies: Sequence[Study]) -> list[Study]:
    hide = Placeholders()
    bare = [_study(study, Path(f"study-{number}"), hide) for number, study in enumerate(studies, 1)]
    labelled = with_distinct_labels(bare)
    pairs = [pair for both in zip(studies, labelled, strict=True) for pair in _row_pairs(*both)]
    ids = {private.id: public.id for private, public in pairs}
    trials: defaultdict[tuple[str, int], dict[str, dict[int, Trial]]] = defaultdict(dict)
    for private, public in pairs:
        trials[_family_of(private)][public.label] = {trial.id: trial for trial in private.trials}

    def with_family(private: StudyRow, public: StudyRow) -> StudyRow:
        if private.family is None:
            return public
        grader = _grader_version(private.family.grader_version, private.condition, hide)
        family = PublicFamily(private.family, private.condition, trials[_family_of(private)], grader, hide)
        return replace(public, family=family)

    return [
        replace(
            public,
            rows=[with_family(*pair) for pair in _row_pairs(private, public)],
            notices=list(dict.fromkeys(_notices(private, public, hide))),
            duels=[_duel(duel, ids, hide) for duel in private.duels],
        )
        for private, public in zip(studies, labelled, strict=True)
    ]


def _row_pairs(private: Study, public: Study) -> Iterator[tuple[StudyRow, StudyRow]]:
    return zip(private.rows, public.rows, strict=True)


def _family_of(row: StudyRow) -> tuple[str, int]:
    return row.condition.family, row.condition.family_version


def _study(study: Study, folder: Path, hide: Placeholders) -> Study:
    return only(
        study,
        "created budget_usd",
        folder=folder,
        seed="",
        spending=_spending(study.spending),
        notices=(),
        rows=[_row(row, folder, hide) for row in study.rows],
        public=True,
    )


def _spending(spending: Spending) -> Spending:
    return only(spending, "cost_usd at_most_usd calls failed_calls")


def _row(row: StudyRow, folder: Path, hide: Placeholders) -> StudyRow:
    condition, plan = _condition(row.condition, hide), public_plan(row.plan, hide)
    grid_names = dict(plan.grid or ())
    anomalies = [each if each in ANOMALIES else _OTHER_ANOMALY for each in row.anomalies]
    return only(
        row,
        "unfinished listed",
        id=condition.id,  # The private one is a hash of private settings.
        label=row_name(condition.player, grid_names),
        qualifiers=grid_names,
        meta=plan.meta or {},
        folder=folder,
        condition=condition,
        plan=plan,
        family=None,
        trials=[_trial(trial, row.condition.design.cluster, hide) for trial in row.trials],
        spending=_spending(row.spending),
        models=[hide.name(model) for model in row.models],
        upstreams=[hide.name(upstream) for upstream in row.upstreams],
        anomalies=list(dict.fromkeys(anomalies)),
        grader_versions=[_grader_version(each, row.condition, hide) for each in row.grader_versions],
        bank=row.bank and _bank_score(row.bank, hide),
    )


def _condition(condition: Condition, hide: Placeholders) -> Condition:
    labelled = "played_by" in condition.player_settings
    return only(
        condition,
        "kind max_tokens family_version schedule levels minutes episode_tokens",
        player=condition.player if labelled else hide.name(condition.player),
        player_settings=public_settings(condition.player_settings, hide),
        **public_names(condition, hide)._asdict(),
        facts=public_facts(condition, hide),
        dial=only(condition.dial, "name low high step log"),
        design=public_design(condition.design, condition),
    )


def _trial(trial: Trial, cluster: str | None, hide: Placeholders) -> Trial:
    """Its case and its cluster are numbered, since the statistics must know which trials share them."""
    group = trial.tags.get(cluster) if cluster else None
    return only(
        trial,
        _TRIAL_FIELDS,
        case=hide.numbered("case", trial.case),
        content=hide.numbered("content", trial.content),
        tags={} if group is None else {CLUSTER: hide.numbered(CLUSTER, group)},
        measures={TOO_LONG: True} if trial.too_long else {},
    )


def _grader_version(version: int, condition: Condition, hide: Placeholders) -> int:
    """That of a user's own grader is a hash of its file."""
    own_grader = is_question_file(condition.family_name) and ".py" in condition.options.get("grader", "")
    return hide.number("grader", version) if own_grader and version else version


def _bank_score(score: "BankScore", hide: Placeholders) -> "BankScore":
    digest = hide.hidden(score.bank.digest)
    bank = only(score.bank, "helps items difficulties scores validation", digest=digest)
    return only(score, "score untruncated caveats", bank=bank)


def _notices(private: Study, public: Study, hide: Placeholders) -> Iterator[Notice]:
    """That there is one, and about whom. Its text may quote a server."""
    names: dict[str | None, str] = {}
    for row, shown in _row_pairs(private, public):
        names |= {row.condition.player: shown.condition.player, row.plan.row_name: shown.label}
    for notice in private.notices:
        player = names.get(notice.player) or hide.name(notice.player.partition(" [")[0])
        yield Notice(player, _STOPPED if notice.stopped else _WARNING)


def _duel(duel: StoredDuel, ids: Mapping[str, str], hide: Placeholders) -> StoredDuel:
    terms = duel.terms
    sides = {"new": ids.get(terms.new, ""), "old": ids.get(terms.old, "")}
    old_player = hide.name(terms.old_player)
    shown = only(terms, _DUEL_FIELDS, id=hide.numbered("duel", terms.id), old_player=old_player, **sides)
    deals = [only(deal, "slots weight rank stored_old unlike_bank") for deal in duel.deals]
    return only(duel, "run gaps", terms=shown, deals=deals)
