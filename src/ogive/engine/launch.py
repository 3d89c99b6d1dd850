"""Turns a study's spec into its plan, for this machine or for a cluster."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import replace

from ogive.core.errors import UsageError
from ogive.core.user_code import import_extra
from ogive.engine.bank_rows import with_banks
from ogive.engine.changed_cases import check_stored_cases, with_family_stamps
from ogive.engine.changed_functions import check_function_states
from ogive.engine.duel.planning import with_duels
from ogive.engine.edited_cases import check_same_files, warn_of_asking_again
from ogive.engine.plan import RowPlan, StudyPlan
from ogive.engine.planner import local_rows
from ogive.engine.player_names import check_stored_labels
from ogive.engine.row_naming import name_players, with_stored_names
from ogive.engine.study_spec import StudySpec, with_stored_versions
from ogive.store.folder import holds_study, reading


@asynccontextmanager
async def planned(spec: StudySpec) -> AsyncIterator[StudyPlan]:
    seed, budget = _seed_and_budget(spec)
    async with _rows(with_stored_versions(spec)) as rows:
        plan = StudyPlan(spec.folder, seed, budget, with_banks(with_family_stamps(rows)))
        plan = await with_duels(plan, spec)
        if holds_study(plan.folder):
            with reading(plan.folder) as store:
                plan = replace(plan, rows=with_stored_names(plan.rows, store))
        name_players(plan.rows)
        _check_prices(plan)
        if holds_study(plan.folder):
            with reading(plan.folder) as store:
                check_stored_labels([(row.condition, row.settings) for row in plan.rows], store)
                check_same_files(plan.rows, store)
                if not spec.study.unchanged:
                    check_function_states(plan.rows, store)
                await check_stored_cases(plan.rows, store, spec.study.unchanged)
                warn_of_asking_again(plan.rows, store)
        yield plan


def _rows(spec: StudySpec) -> AbstractAsyncContextManager[Sequence[RowPlan]]:
    if spec.study.scheduler is None:
        return local_rows(spec)
    for player in spec.players:
        if player.name.startswith("outside/"):
            raise UsageError(f"{player.name} replies through this machine's folder. Leave out --scheduler.")
    import_extra("distributed", "cluster")
    from ogive.engine.cluster.remote_rows import cluster_rows

    return cluster_rows(spec.study.scheduler, spec)


def _seed_and_budget(spec: StudySpec) -> tuple[str | None, float | None]:
    """A resumed study keeps its seed, and its spend cap until another is given."""
    seed, budget = spec.study.seed, spec.study.budget
    if not holds_study(spec.folder):
        return seed, budget
    with reading(spec.folder) as store:
        stored_seed, _ = store.origin()
        if seed not in (None, stored_seed):
            raise UsageError(
                f"The study in {spec.folder} has another seed. Leave out --seed to resume it, "
                "or give --out a new folder."
            )
        return stored_seed, store.budget() if budget is None else budget


def _check_prices(plan: StudyPlan) -> None:
    for player in plan.players:
        if plan.budget is not None and player.paid and player.tariff is None:
            raise UsageError(
                f"The price of {player.row_name} is unknown, so --budget cannot be kept. "
                "Give --price IN,OUT in dollars per million tokens."
            )
