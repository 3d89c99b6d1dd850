"""`ogive sdt`."""

from typing import Annotated

import typer

from ogive.cli.output import JsonFlag, print_json
from ogive.core.errors import UsageError
from ogive.core.findings import Estimate
from ogive.core.number_format import estimate_text

_MAX_COUNT = 10**9


def sdt(
    hits: Annotated[int, typer.Option(help="Signal present, and the answer was yes.")],
    misses: Annotated[int, typer.Option(help="Signal present, and the answer was no.")],
    false_alarms: Annotated[int, typer.Option(help="Signal absent, and the answer was yes.")],
    correct_rejections: Annotated[int, typer.Option(help="Signal absent, and the answer was no.")],
    as_json: JsonFlag = False,
) -> None:
    """Sensitivity (d') and bias (c) from four counts, with 95% intervals."""
    from ogive.stats.sdt import Counts, detect, detect_or_bound

    _check_class({"--hits": hits, "--misses": misses})
    _check_class({"--false-alarms": false_alarms, "--correct-rejections": correct_rejections})
    counts = Counts(hits, misses, false_alarms, correct_rejections)
    hit_rate, false_alarm_rate = hits / counts.signals, false_alarms / counts.noises
    if as_json:
        print_json({**vars(detect(counts)), "hit_rate": hit_rate, "false_alarm_rate": false_alarm_rate})
        return
    found = detect_or_bound(counts)
    print(_line("Sensitivity d'", found.d_prime))
    print(_line("Criterion c", found.criterion))
    print(_line("Balanced accuracy", found.balanced_accuracy))
    print(f"{'Hit rate':<18}{hit_rate:7.3f}  ({hits:,} of {counts.signals:,})")
    print(f"{'False alarm rate':<18}{false_alarm_rate:7.3f}  ({false_alarms:,} of {counts.noises:,})")
    print("\nd' is 0 for a guesser. c is negative for a lean to yes, and positive for a lean to no.")
    if counts.all_right or counts.all_wrong:
        print("The answers are all right, or all wrong, which bounds d' on one side and shows no bias.")
    if found.corrected:
        print("A rate is 0 or 1, so d' and c use (k + 0.5) / (n + 1) for both rates.")


def _check_class(counts: dict[str, int]) -> None:
    for flag, count in counts.items():
        if not 0 <= count <= _MAX_COUNT:
            raise UsageError(f"{flag} is {count}. Give a count of trials from 0 to {_MAX_COUNT:,}.")
    if not any(counts.values()):
        raise UsageError(
            f"{' and '.join(counts)} are both 0. d' needs trials with the signal and without it: "
            "give at least one of each."
        )


def _line(label: str, estimate: Estimate) -> str:
    if estimate.value is None:
        return f"{label:<18}  {estimate_text(estimate)}"
    return f"{label:<18}{estimate.value:z7.3f}  (95%: {estimate.low:z.3f} to {estimate.high:z.3f})"
