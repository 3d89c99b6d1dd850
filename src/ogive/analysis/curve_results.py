"""What a fitted curve says, and the caveats that come with it, for a card's row and a table alike."""

from collections.abc import Iterator
from dataclasses import dataclass

from ogive.core.caveats import Caveat
from ogive.core.findings import Estimate, Threshold
from ogive.core.number_format import estimate_text, number_text
from ogive.core.text import counted
from ogive.stats.curve import Curve
from ogive.stats.missing_trials import CurveWithLosses
from ogive.stats.standard_errors import MIN_CLUSTERS

_FEW_CLUSTERS = 10


@dataclass(frozen=True)
class MissingTrials:
    """The threshold both ways, where trials without a result may have been failures."""

    unfinished: int
    faulted: int  # The cases that met a fault, where faults seem to depend on the result.
    as_failures: Threshold
    as_dropped: Threshold


@dataclass(frozen=True)
class CurveResults:
    threshold: Threshold
    at: float  # The pass rate at the threshold.
    sharpness: Estimate
    ceiling: Estimate
    floor: Estimate
    flat_weight: float | None  # The posterior probability that the dial makes no difference.
    flat_rate: Estimate | None  # The pass rate of a flat row.
    missing_trials: MissingTrials | None


def curve_results(curve: Curve) -> CurveResults:
    missing = None
    if isinstance(curve, CurveWithLosses):
        missing = MissingTrials(
            curve.unfinished, curve.faulted, curve.as_failures.threshold, curve.as_dropped
        )
    return CurveResults(
        threshold=curve.threshold,
        at=curve.rate,
        sharpness=curve.sharpness,
        ceiling=curve.ceiling,
        floor=curve.floor,
        flat_weight=curve.flat_weight if curve.counts.levels.size > 1 else None,
        flat_rate=curve.overall_rate if curve.flat else None,
        missing_trials=missing,
    )


def threshold_label(curve: Curve) -> str:
    return "threshold" if curve.at is None else f"threshold at {number_text(curve.at, share=True)}"


def fall_text(ceiling: Estimate, floor: Estimate) -> str:
    return f"falls from {estimate_text(ceiling, share=True)} to {estimate_text(floor, share=True)}"


def curve_caveats(curve: Curve, more_trials: str) -> Iterator[Caveat]:
    """`more_trials` says how the user can get more."""
    if isinstance(curve, CurveWithLosses):
        yield from _losses(curve)
    yield from _clusters(curve)
    rate = number_text(curve.rate, share=True)
    if curve.flat:
        overall = estimate_text(curve.overall_rate, share=True)
        note = f"The dial seems to make no difference. The pass rate is {overall} over all levels."
        cure = "Read some failures: they may have a cause other than difficulty."
        yield Caveat("flat", note, cure, flagged=True, heading="The pass rate does not fall with the level")
    elif curve.too_few_trials:
        heading, note = (
            "The trials are too few to place a threshold",
            "These trials are too few to place a threshold.",
        )
        yield Caveat("too-few-trials", note, more_trials, flagged=True, heading=heading)
    elif curve.levels_off:
        note = f"The pass rate {fall_text(curve.ceiling, curve.floor)}, so it seems never to cross {rate}."
        yield Caveat("levels-off", note)
    elif curve.may_be_level and curve.threshold.value is not None:
        note = f"These trials could come from passing {rate} at every level, so the interval is open."
        yield Caveat("may-be-flat", note, more_trials)


def _losses(curve: CurveWithLosses) -> Iterator[Caveat]:
    failed = estimate_text(curve.as_failures.threshold, tried=curve.as_failures.tried)
    dropped = estimate_text(curve.as_dropped, tried=curve.tried)
    both = f"The threshold is {failed} with them as failures, and {dropped} without."
    flagged = curve.losses_matter
    if not flagged:
        both = "The interval allows for their being failures."
    if curve.unfinished:
        note = (
            f"{counted(curve.unfinished, 'trial')} began and did not finish, and failures often take longest."
        )
        cure, heading = "Run the same command again to finish.", "Unfinished trials could change the result"
        yield Caveat("unfinished", f"{note} {both}", cure, flagged=flagged, heading=heading)
    if curve.faulted:
        note = (
            f"{counted(curve.faulted, 'case')} met faults that came late or on hard levels, as failures do."
        )
        cure = "Find their cause, such as a gateway's time limit, and measure again in a new folder."
        heading = "Faults seem to have hidden failures"
        yield Caveat("fault-dependent", f"{note} {both}", cure, flagged=flagged, heading=heading)


def _clusters(curve: Curve) -> Iterator[Caveat]:
    if curve.clusters is None or curve.clusters >= _FEW_CLUSTERS:
        return
    clusters = counted(curve.clusters, "cluster")
    if curve.too_few_clusters:
        note = f"The trials fall into {clusters}, and a threshold needs at least {MIN_CLUSTERS}."
        yield Caveat(
            "too-few-clusters",
            note,
            "Add cases from other clusters.",
            flagged=True,
            heading="The clusters are too few",
        )
    else:
        yield Caveat("few-clusters", f"The trials fall into only {clusters}, so the interval is rough.")
