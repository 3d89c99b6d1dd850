"""What the server's token counts add to a row: the threshold in tokens, and any sign of cut prompts."""

from dataclasses import replace
from statistics import linear_regression

from ogive.core.caveats import Caveat, context_limited
from ogive.core.family import Played
from ogive.core.findings import Findings
from ogive.core.number_format import estimate_text, level_text

_NO_TOKENS = {"tokens_per_line": None, "threshold_tokens": None}
_FEW_CODES = 6  # Among so few, a guess passes often enough to move a threshold.


def findings(played: Played, hops: int) -> Findings:
    threshold = played.threshold
    counts = {trial.level: trial.usage.input_tokens for trial in played.trials if trial.usage.input_tokens}
    caveats = []
    if threshold and threshold.value is not None and threshold.value < _FEW_CODES * hops:
        note = "So few lines hold so few codes that a guess often passes, which raises this threshold."
        caveats.append(Caveat("few-codes", note))
    if len(counts) < 2 or threshold is None:
        return Findings(measures=_NO_TOKENS, caveats=caveats)
    cut_from = _first_cut_level(counts)
    if cut_from:
        note = (
            f"From {level_text(cut_from)} lines the server's count stays near {counts[cut_from]:,} tokens, "
            "so it cuts prompts, and failures there measure the server."
        )
        caveats.append(context_limited(note, "Give it a larger context."))
        return Findings(measures=_NO_TOKENS, caveats=caveats)

    slope, intercept = linear_regression(list(counts), list(counts.values()))

    def tokens(lines: float | None) -> int | None:
        return None if lines is None else round(intercept + slope * lines)

    in_tokens = replace(
        threshold, value=tokens(threshold.value), low=tokens(threshold.low), high=tokens(threshold.high)
    )
    note = f"By the server's count, a line is {slope:.1f} tokens."
    if in_tokens.value is not None:
        note += f" The threshold is a prompt of {estimate_text(in_tokens)} tokens."
    caveats.append(Caveat("tokens-per-line", note))
    return Findings(measures={"tokens_per_line": slope, "threshold_tokens": in_tokens}, caveats=caveats)


def _first_cut_level(counts: dict[float, int]) -> float | None:
    """The lowest level whose count is that of the highest, though the highest has a tenth more lines."""
    top = max(counts)
    full = [level for level in counts if level < top / 1.1 and counts[level] > 0.98 * counts[top] >= 1000]
    return min(full, default=None)
