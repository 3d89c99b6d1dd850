"""Planning a comparison of thresholds: of trials, change and power, any two give the third."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ogive.analysis.curve_fitting import curve_of
from ogive.analysis.importers import cell_values
from ogive.analysis.importers.where import wanted_values
from ogive.analysis.study import StudyRow, load_studies
from ogive.core.errors import UsageError
from ogive.core.findings import Estimate
from ogive.stats.power import USUAL_POWER
from ogive.stats.threshold_power import MIN_TRIALS, ThresholdTest
from ogive.store.folder import STORE_FILE

_USUAL_TRIALS = (60, 100, 200, 500, 1000, 2000)


@dataclass(frozen=True)
class Loss:
    """A fall in a threshold."""

    size: float
    percent: bool = False  # Whether it was written as a share of the threshold.


@dataclass(frozen=True)
class Basis:
    """What is assumed of the players."""

    sharpness: Estimate
    log: bool
    guess: float = 0.0
    threshold: float | None = None  # A pilot's.
    row: str | None = None  # The pilot's row that all this comes from.


@dataclass(frozen=True)
class ThresholdPlan:
    basis: Basis
    alpha: float
    trials: int | None  # On each side. None where no number is enough.
    effect: float  # A share of the threshold on a log dial, and levels on any other.
    power: float
    # The same question at the low and the high end of a pilot's sharpness.
    if_shallow: "ThresholdPlan | None" = None
    if_sharp: "ThresholdPlan | None" = None


def basis_of(
    pilot: Sequence[Path], where: Sequence[str], sharpness: float | None, *, log: bool, loss: Loss | None
) -> Basis:
    """From a pilot's studies, narrowed by texts such as family=sat, or else from a stated sharpness."""
    if bool(pilot) == (sharpness is not None):
        raise UsageError("For thresholds, give either a study as the pilot or --sharpness.")
    if sharpness is None:
        if log:
            raise UsageError("A pilot has a dial of its own. Leave out --log.")
        return _pilot_basis(pilot, where)
    if where:
        raise UsageError("--where chooses among a pilot's rows. With --sharpness, leave it out.")
    if not 1e-12 < sharpness < 1e12:
        raise UsageError(f"--sharpness is {sharpness:g}. Give a number above 0, as a card shows it.")
    return Basis(Estimate(sharpness, None, None), log or bool(loss and loss.percent))


def is_search(pilot: Sequence[Path], where: Sequence[str] = ()) -> bool:
    """Whether these are studies in which levels followed results, so that only thresholds compare."""
    if not pilot or not all((path / STORE_FILE).is_file() for path in pilot):
        return False
    conditions = [row.condition for row in _rows(pilot, where)]
    return any(each.design.curve and each.schedule in ("adaptive", "staircase") for each in conditions)


def _pilot_basis(pilot: Sequence[Path], where: Sequence[str]) -> Basis:
    """From the row whose sharpness is the median."""
    for column in wanted_values(where):
        if column not in ("family", "player", "label"):
            raise UsageError(f"Cannot use --where {column} on thresholds. Choose by family, player or label.")
    rows = _rows(pilot, where)
    families = list(dict.fromkeys(row.condition.family for row in rows if row.condition.design.curve))
    if len(families) > 1:
        raise UsageError(f"The pilot has several families. Choose one, as in --where family={families[0]}.")
    found = [basis for basis in map(_basis, rows) if basis]
    if not found:
        raise UsageError(
            "No row of the pilot has a threshold and a sharpness. Check any --where, play more trials, "
            "or give --sharpness in its place."
        )
    return sorted(found, key=lambda basis: basis.sharpness.value or 0)[(len(found) - 1) // 2]


def threshold_plans(
    basis: Basis, trials: int | None, loss: Loss | None, alpha: float = 0.05, power: float = USUAL_POWER
) -> list[ThresholdPlan]:
    """One plan, or a table of them where neither the trials nor the loss is given."""
    if trials is not None and trials < MIN_TRIALS:
        raise UsageError(
            f"With under {MIN_TRIALS} trials a threshold's interval is too often open to plan on. Give more."
        )
    change = None if loss is None else _change(basis, loss)
    counts: Sequence[int | None] = [trials] if trials or loss else _USUAL_TRIALS
    plans = []
    for count in counts:
        usual, shallow, sharp = (
            _plan(basis, ThresholdTest(each, basis.guess, alpha, power), count, change) if each else None
            for each in (basis.sharpness.value, basis.sharpness.low, basis.sharpness.high)
        )
        if usual:
            plans.append(replace(usual, if_shallow=shallow, if_sharp=sharp))
    return plans


def _plan(basis: Basis, test: ThresholdTest, trials: int | None, change: float | None) -> ThresholdPlan:
    power = test.power
    if change is None:
        change = test.detectable(trials or MIN_TRIALS)
    else:
        trials = trials or test.trials_needed(change)
        power = test.chance(trials, change) if trials else power
    return ThresholdPlan(basis, test.alpha, trials, -math.expm1(-change) if basis.log else change, power)


def _change(basis: Basis, loss: Loss) -> float:
    """The loss in the units that sharpness has. On a log dial a number below 1 is a share."""
    if loss.size <= 0:
        raise UsageError("--effect is 0. Give the loss to find, as in 35%.")
    if not basis.log:
        return loss.size * abs(basis.threshold or 0) if loss.percent else loss.size
    in_levels = not loss.percent and loss.size >= 1 and basis.threshold
    share = loss.size / (basis.threshold or 1) if in_levels else loss.size
    if share >= 1:
        raise UsageError("A threshold cannot lose that much. Give --effect below 100%, as in 35%.")
    return -math.log1p(-share)


def _rows(pilot: Sequence[Path], where: Sequence[str]) -> list[StudyRow]:
    wanted = wanted_values(where)

    def is_wanted(row: StudyRow) -> bool:
        cells = {"family": row.condition.family, "player": row.condition.player, "label": row.label}
        return all(cell_values.label(cell) in wanted[name] for name, cell in cells.items() if name in wanted)

    return [row for study in load_studies(pilot) for row in study.rows if is_wanted(row)]


def _basis(row: StudyRow) -> Basis | None:
    curve = curve_of(row.condition, row.trials)
    if curve is None or curve.sharpness.value is None:
        return None
    name = f"{row.label} on {row.condition.family}"
    return Basis(curve.sharpness, curve.dial.log, curve.guess, curve.threshold.value, name)
