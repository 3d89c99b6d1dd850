"""Checks and grades every reply, and only then changes the study."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ogive.core.errors import Fault, UsageError
from ogive.core.family import Host
from ogive.core.moves import Json
from ogive.core.player import Reply
from ogive.core.text import counted
from ogive.core.transcripts import Ending, Outcome, Transcript, Verdict
from ogive.engine.episode import Limits, open_episode
from ogive.engine.grading import judge
from ogive.engine.imported.sampled_cases import Sampled, SampledCase, family_specs, read_sampled, regenerated
from ogive.engine.imported.storing import MISSING, Graded, Tally, store_graded
from ogive.engine.launch import planned
from ogive.engine.plan import RowPlan, StudyPlan
from ogive.engine.run import record_plan
from ogive.engine.study_spec import StudySpec, make_spec
from ogive.families.registry import load_family
from ogive.players.imported.player import IMPORTED
from ogive.players.imported.reply_files import ImportedReply, read_replies
from ogive.store.folder import holds_study, reading, running


@dataclass(frozen=True)
class ImportRequest:
    cases: Path
    replies: Sequence[Path]
    player: str
    families: Sequence[str]  # By default, those that the cases name.
    seeds: Sequence[str]  # By default, the study's.
    settings: Json  # As for a run.


async def import_replies(request: ImportRequest, tell: Callable[[str], None]) -> tuple[Path, Tally]:
    """The study's folder, and what was added to it."""
    sampled = read_sampled(request.cases)
    spec = _spec(request, sampled)
    replies = read_replies(request.replies, spec.settings(spec.players[0]).sampling.max_tokens)
    _check_ids(replies, sampled, request)
    async with planned(spec) as plan:
        _check_same_settings(plan)
        seeds = [seed for seed in (*request.seeds, plan.seed) if seed]
        graded = []
        for row, lines in _by_row(plan, sampled):
            for case in regenerated(row, lines, seeds):
                reply = replies.get(case.id)
                graded.append(await _graded(row, case, reply.result if reply else Fault(MISSING)))
        with running(plan.folder, sampled[0].seed or seeds[0]) as store:
            record_plan(plan, store, tell)
            return plan.folder, store_graded(store, graded)


def _spec(request: ImportRequest, sampled: Sequence[Sampled]) -> StudySpec:
    name = request.player.removeprefix(IMPORTED)
    if not name.strip():
        raise UsageError("--player is empty. Give a name for whatever made the replies.")
    families = request.families or family_specs(sampled)
    for family in map(load_family, families):
        if family.design.multi_turn or family.consultants:
            needs = "takes several turns" if family.design.multi_turn else "is graded by a model"
            raise UsageError(
                f"{family.name} {needs}, so its replies cannot be imported. "
                "Play it with `ogive run outside/NAME`."
            )
    # The levels were chosen before any reply was seen, as a sweep's are.
    spec = make_spec([{"name": IMPORTED + name}], families, {**request.settings, "schedule": "sweep"})
    return replace(spec, importing=True)


def _check_ids(
    replies: Mapping[str, ImportedReply], sampled: Sequence[Sampled], request: ImportRequest
) -> None:
    if not replies:
        raise UsageError(f"{request.replies[0]} is empty. Give a file with at least one reply.")
    known = {each.id for each in sampled}
    strays = [reply for reply in replies.values() if reply.case not in known]
    if strays:
        raise UsageError(
            f"{strays[0].where}: {strays[0].case!r} is not the id of a case in {request.cases}. That is so "
            f"for {len(strays):,} of {counted(len(replies), 'reply', 'replies')}. Name the cases that "
            "were sent, and give each reply its case's id, as `id` or `custom_id`."
        )


def _check_same_settings(plan: StudyPlan) -> None:
    """Or a forgotten flag would put the same replies in a second row."""
    if not holds_study(plan.folder):
        return
    new = plan.rows[0].condition
    with reading(plan.folder) as store:
        stored = [each.player_settings for each in store.conditions().values() if each.player == new.player]
    for old in stored:
        changed = [
            name for name in {**old, **new.player_settings} if old.get(name) != new.player_settings.get(name)
        ]
        if changed:
            flags = " and ".join(f"--{name.replace('_', '-')}" for name in changed)
            raise UsageError(
                f"{new.player} was imported into this study with another {flags}. "
                "Give the same as then, or another --player."
            )


def _by_row(plan: StudyPlan, sampled: Sequence[Sampled]) -> list[tuple[RowPlan, list[Sampled]]]:
    lines: dict[tuple[str, int], list[Sampled]] = {}
    for each in sampled:
        lines.setdefault((each.family, each.family_version), []).append(each)
    rows = {(row.condition.family, row.condition.family_version): row for row in plan.rows}
    if rows.keys() != lines.keys():
        wanted, given = (", ".join(f"{name} (version {n})" for name, n in each) for each in (lines, rows))
        raise UsageError(
            f"The cases are of {wanted}, and -f gives {given}. Give it what you gave `ogive sample`."
        )
    return [(rows[family], lines[family]) for family in lines]


async def _graded(row: RowPlan, sampled: SampledCase, result: Reply | Fault) -> Graded:
    if isinstance(result, Fault):
        transcript = Transcript((), Ending.FAULT, str(result))
        return Graded(row, sampled, result, transcript, judge(row.family, sampled.case, transcript))
    family, case = row.family, sampled.case
    async with open_episode(family, case, Host(row.settings.sandbox), Limits.of(family)) as episode:
        await episode.step(result.move)
    # How long the reply took is unknown.
    turns = tuple(replace(turn, at=0.0) for turn in episode.turns)
    transcript = replace(episode.transcript(), turns=turns, seconds=0.0)
    try:
        verdict = judge(family, case, transcript)
    except Exception as error:  # The transcript is kept, so `ogive regrade` can score it later.
        verdict = Verdict(Outcome.FAULT, None, f"{family.name} failed with {type(error).__name__}: {error}")
    return Graded(row, sampled, result, transcript, verdict)
