"""`ogive.sdt`."""

from collections.abc import Iterator
from typing import Any

from ogive._statistics.for_python import OnRead, for_python
from ogive._statistics.result import Result
from ogive.core.arguments import whole_number
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.core.findings import Estimate
from ogive.core.number_format import estimate_text
from ogive.stats.sdt import Counts, detect, detect_or_bound

_ONE_SIDED = Caveat(
    "one-sided", "The answers are all right, or all wrong, which bounds d' on one side and shows no bias."
)
_CORRECTED = Caveat("corrected", "A rate is 0 or 1, so d' and c use (k + 0.5) / (n + 1) for both rates.")


class SdtResult(Result):
    def __init__(self, counts: Counts) -> None:
        self._counts, self._found = counts, detect(counts)
        self.d_prime = self._found.d_prime
        self.criterion = self._found.criterion
        self.balanced_accuracy = self._found.balanced_accuracy
        self.hit_rate = counts.hits / counts.signals
        self.false_alarm_rate = counts.false_alarms / counts.noises
        if counts.all_right or counts.all_wrong:
            super().__init__([_ONE_SIDED])
        else:
            super().__init__([_CORRECTED] if self._found.corrected else [])

    def _json(self) -> dict[str, Any]:
        return {**vars(self._found), "hit_rate": self.hit_rate, "false_alarm_rate": self.false_alarm_rate}

    def _text(self) -> str:
        return "\n".join([*self._figures(), *self.notes])

    def _figures(self) -> Iterator[str]:
        counts, found = self._counts, detect_or_bound(self._counts)
        yield _line("Sensitivity d'", found.d_prime)
        yield _line("Criterion c", found.criterion)
        yield _line("Balanced accuracy", found.balanced_accuracy)
        yield f"{'Hit rate':<18}{self.hit_rate:7.3f}  ({counts.hits:,} of {counts.signals:,})"
        false_alarms = f"{counts.false_alarms:,} of {counts.noises:,}"
        yield f"{'False alarm rate':<18}{self.false_alarm_rate:7.3f}  ({false_alarms})"
        yield "\nd' is 0 for a guesser. c is negative for a lean to yes, and positive for a lean to no."


def _line(label: str, estimate: Estimate) -> str:
    if estimate.value is None:
        return f"{label:<18}  {estimate_text(estimate)}"
    return f"{label:<18}{estimate.value:z7.3f}  (95%: {estimate.low:z.3f} to {estimate.high:z.3f})"


def sdt_results(
    on_read: OnRead, /, hits: int, misses: int, false_alarms: int, correct_rejections: int
) -> SdtResult:
    """Sensitivity (d') and bias (c) from four counts, as `ogive sdt` gives them.

    >>> import ogive
    >>> round(ogive.sdt(hits=40, misses=10, false_alarms=10, correct_rejections=40).d_prime.value, 2)
    1.68
    """
    signals = _one_class({"--hits": hits, "--misses": misses})
    noises = _one_class({"--false-alarms": false_alarms, "--correct-rejections": correct_rejections})
    return SdtResult(Counts(*signals, *noises))


def _one_class(given: dict[str, int]) -> list[int]:
    counts = [whole_number(count, flag, minimum=0) for flag, count in given.items()]
    if not any(counts):
        raise UsageError(
            f"{' and '.join(given)} are both 0. d' needs trials with the signal and without it: "
            "give at least one of each."
        )
    return counts


sdt = for_python("sdt", sdt_results)
