"""The card's data, and how it is built from stored studies."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ogive.analysis.card_parts import ContextLimit, FamilyCard, Fit, LevelSummary, Row
from ogive.analysis.curve_fitting import curve_of, plays_of
from ogive.analysis.curve_results import curve_results, threshold_label
from ogive.analysis.decisions import Decision
from ogive.analysis.differences import player_differences
from ogive.analysis.duel_rows import with_decisions
from ogive.analysis.example_trials import ListedTrial, interleaved_trials
from ogive.analysis.flags import row_caveats
from ogive.analysis.level_bins import mean_of_known
from ogive.analysis.repeat_commands import repeat_commands
from ogive.analysis.study import Study, StudyRow
from ogive.analysis.summary import contrasts, summary
from ogive.analysis.token_caps import smaller_caps
from ogive.core.caveats import Caveat
from ogive.core.findings import Estimate, Findings, Quantity, Section
from ogive.core.plugin_exits import exits_refused
from ogive.core.study_records import Condition
from ogive.core.transcripts import Outcome, Trial
from ogive.families.registry import latest_version, with_version
from ogive.stats.bank.differences import ESTIMATED_SCORE
from ogive.stats.curve import NO_THRESHOLD, Curve
from ogive.stats.trial_means import mean_of_trials
from ogive.store.records import total_usage

_BAND_POINTS = 49
_WITH_TRUNCATIONS = (Outcome.PASS, Outcome.TRUNCATED)


@dataclass(frozen=True)
class CardData:
    """All that a report shows. What only some reports need is calculated when first read."""

    studies: Sequence[Study]
    families: Sequence[FamilyCard]
    # As given to `build_card`.
    at: float | None = None
    caps: Sequence[int] | None = None

    @property
    def rows(self) -> list[Row]:
        return [row for family in self.families for row in family.rows]

    @property
    def decisions(self) -> list[Decision]:
        """Of the last command that ran a duel, in each study."""
        return [each for family in self.families for each in family.decisions if each.latest]

    @cached_property
    def summary(self) -> dict[str, list[str]]:
        return summary(self.studies, self.families)

    @cached_property
    def contrasts(self) -> dict[str, list[str]]:
        return {family.family: contrasts(family) for family in self.families}

    @cached_property
    def repeat_commands(self) -> dict[Path, list[str]]:
        return {study.folder: repeat_commands(study) for study in self.studies}

    @cached_property
    def listed_trials(self) -> list[ListedTrial]:
        return interleaved_trials(self.rows)


def build_card(
    studies: Sequence[Study], at: float | None = None, caps: Sequence[int] | None = None
) -> CardData:
    """`at` is the pass rate at a threshold, if not halfway from guessing to 1.

    `caps` are the smaller token caps to give results at, if not the usual few.
    """
    by_family = defaultdict(list)
    for row in (row for study in studies for row in study.rows):
        by_family[row.condition.family, row.condition.family_version].append(row)
    versions = Counter(name for name, _ in by_family)
    cards = [
        _family_card(with_version(name, version) if versions[name] > 1 else name, rows, at, caps)
        for (name, version), rows in by_family.items()
    ]
    return CardData(studies, [with_decisions(card, studies) for card in cards], at, caps)


def _family_card(
    name: str, sources: Sequence[StudyRow], at: float | None, caps: Sequence[int] | None
) -> FamilyCard:
    condition, family = sources[0].condition, sources[0].family
    played = [source.played() for source in sources]
    curves = [curve_of(source.condition, source.trials, source.unfinished, at=at) for source in sources]
    active = [each for each in played if each.trials]
    with exits_refused(name):
        section = family.section(active) if family and active else Section()
    fitted = {each.player: curve for each, curve in zip(played, curves, strict=True) if curve}
    differences = player_differences(played, fitted, family, condition.design.cluster)
    rows = [_row(source, curve, caps) for source, curve in zip(sources, curves, strict=True)]
    about = family.summary if family else ""
    caveats = [*section.caveats, *_old_version(sources[0])]
    version, dial = condition.family_version, condition.dial
    return FamilyCard(name, version, about, dial, rows, section.blocks, differences, at, caveats=caveats)


def _old_version(source: StudyRow) -> list[Caveat]:
    name, version = source.condition.family_name, source.condition.family_version
    if source.family is None or version == latest_version(name):
        return []
    latest = with_version(name, latest_version(name))
    note = f"This is version {version} of {name}. New studies play {latest}, whose results do not compare."
    return [Caveat("old-version", note)]


def _row(source: StudyRow, curve: Curve | None, caps: Sequence[int] | None) -> Row:
    played = replace(source.played(), threshold=curve.threshold if curve else None)
    scored = played.trials
    with exits_refused(source.condition.family):
        findings = source.family.measure(played) if source.family and scored else Findings()
    lenient, untruncated = None, None
    if any(trial.outcome is Outcome.TRUNCATED for trial in scored):
        lenient = curve_of(
            source.condition, source.trials, source.unfinished, _WITH_TRUNCATIONS, curve.at if curve else None
        )
        untruncated = usual_headline(source.condition, scored, lenient, forgive_truncation=True)
    limit = _context_limit(source, scored)
    fit = _fit(source, scored, curve) if curve else None
    headline = findings.headline or usual_headline(source.condition, scored, curve)
    by_score = headline.label == "mean score"
    row = Row(
        source=source,
        trials=len(scored),
        outcomes=_outcome_counts(source.trials),
        headline=headline,
        fit=fit,
        untruncated=untruncated,
        context_limit=limit,
        levels=_levels(source.trials),
        usage=total_usage([trial.usage for trial in scored]),
        measures=findings.measures,
        smaller_caps=smaller_caps(source.condition, scored, None if by_score else curve, caps),
        caveats=[*row_caveats(source, scored, fit, lenient, limit), *findings.caveats],
    )
    return _with_bank_score(row) if source.condition.schedule == "bank" else row


def _with_bank_score(row: Row) -> Row:
    """The share passed of questions that were chosen to be passed half the time is no one's score."""
    bank, unknown = row.source.bank, Estimate(None, None, None)
    score = bank.score if bank else unknown
    untruncated = bank.untruncated if bank else None
    return replace(
        row,
        headline=Quantity(ESTIMATED_SCORE, score, share=True),
        untruncated=Quantity(ESTIMATED_SCORE, untruncated, share=True) if untruncated else None,
        levels=[replace(level, pass_rate=unknown) for level in row.levels],
        measures={**row.measures, "score": score},
        smaller_caps=None,  # Under another cap the bank would have asked other questions.
        caveats=[*(bank.caveats if bank else ()), *row.caveats],
    )


def _context_limit(source: StudyRow, scored: Sequence[Trial]) -> ContextLimit | None:
    """The prompts refused as too long, unless a later trial shows that the server takes such prompts now."""
    refused: list[Trial] = []
    for trial in sorted(source.trials, key=lambda trial: trial.id):
        if trial.too_long:
            refused.append(trial)
        elif trial.outcome.scored:
            # An episode that outgrew the server part-way is put right only by its own case.
            others = [each for each in refused if each.case != trial.case]
            refused = [each for each in others if each.turns or each.level >= trial.level]
    if not refused:
        return None
    prompts = [trial.usage.input_tokens for trial in scored if trial.turns == 1 and trial.usage.input_tokens]
    return ContextLimit(
        refused=len(refused),
        lowest_refused_level=min(trial.level for trial in refused),
        highest_scored_level=max((trial.level for trial in scored), default=None),
        longest_input_tokens=max(prompts, default=None),
    )


def usual_headline(
    condition: Condition, scored: Sequence[Trial], curve: Curve | None, forgive_truncation: bool = False
) -> Quantity:
    design = condition.design
    if design.curve and curve:
        return Quantity(threshold_label(curve), curve.threshold)
    if design.curve:
        return Quantity("threshold", NO_THRESHOLD)

    def score(trial: Trial) -> float | None:
        return 1.0 if forgive_truncation and trial.outcome is Outcome.TRUNCATED else trial.score

    return Quantity("mean score", mean_of_trials(scored, design.cluster, measure=score), share=True)


def _fit(source: StudyRow, scored: Sequence[Trial], curve: Curve) -> Fit:
    low, high = min(trial.level for trial in scored), max(trial.level for trial in scored)
    shares = [i / (_BAND_POINTS - 1) for i in range(_BAND_POINTS)] if high > low else [0.0]
    if source.condition.dial.log:
        levels = [low * (high / low) ** share for share in shares]
    else:
        levels = [low + (high - low) * share for share in shares]
    band = []
    if curve.threshold != NO_THRESHOLD:
        rates = zip(levels, curve.band(levels), strict=True)
        band = [(level, rate) for level, rate in rates if rate.value is not None]
    plays = plays_of(scored, cluster=source.condition.design.cluster)
    return Fit(**vars(curve_results(curve)), tried=(low, high), band=band, curve=curve, plays=plays)


def _levels(trials: Sequence[Trial]) -> list[LevelSummary]:
    by_level = defaultdict(list)
    for trial in trials:
        by_level[trial.level].append(trial)
    return [_level(level, by_level[level]) for level in sorted(by_level)]


def _level(level: float, trials: Sequence[Trial]) -> LevelSummary:
    scored = [trial for trial in trials if trial.outcome.scored]
    return LevelSummary(
        level=level,
        trials=len(scored),
        outcomes=_outcome_counts(trials),
        pass_rate=mean_of_trials(scored, measure=lambda trial: float(trial.passed)),
        input_tokens=mean_of_known(trial.usage.input_tokens for trial in scored),
        output_tokens=mean_of_known(trial.usage.output_tokens for trial in scored),
        reasoning_tokens=mean_of_known(trial.usage.reasoning_tokens for trial in scored),
    )


def _outcome_counts(trials: Sequence[Trial]) -> dict[Outcome, int]:
    counts = Counter(trial.outcome for trial in trials)
    return {outcome: counts[outcome] for outcome in Outcome}
