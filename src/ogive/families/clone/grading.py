"""The verdict: a submission's stored answers against the reference's."""

import textwrap
from collections import Counter
from collections.abc import Callable, Sequence

from ogive.core.cases import Case
from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.core.text import counted
from ogive.core.transcripts import Outcome, Transcript, Verdict
from ogive.families.clone.diagnosis import missed
from ogive.families.clone.submission_runner import Answer
from ogive.families.clone.workspace import SOLUTION

Explainer = Callable[[Sequence[Json], Sequence[Answer]], dict[str, Json]]


def grade(case: Case, transcript: Transcript, behaviours: Sequence[str], explain: Explainer) -> Verdict:
    evidence, hidden = transcript.evidence, case.key["hidden"]
    work = _work_measures(behaviours, transcript)
    if "hidden" not in evidence:
        return Verdict(Outcome.UNREADABLE, 0.0, f"There was no {SOLUTION} under 1 MB to run.", work)
    answers: Sequence[Answer] = evidence["hidden"]
    matched = _matches([entry["skipped"] for entry in hidden], answers)
    failures = Counter(answer for answer in answers if isinstance(answer, str))
    causes = explain(hidden, answers)
    names = missed(causes, answers)
    measures = {
        **work,
        "hidden_matched": matched,
        "hidden_crashed": failures.total(),
        "samples_matched": _matches(case.key["sample_answers"], evidence["samples"]),
        "own_match": _own_match(evidence),
        "behaviours_missed": None if names is None else len(names),
        "missed": names,
        "causes": causes,
        "theory": _theory(answers),
        "code": fingerprint(evidence["solution"]),
    }
    reason = f"Matched {matched} of {len(hidden)} hidden trees."
    if matched == len(hidden):
        return Verdict(Outcome.PASS, 1.0, reason, measures)
    if failures:
        commonest, _ = failures.most_common(1)[0]
        reason += f" It gave no answer on {failures.total()}, most often because: {commonest}"
    outcome = Outcome.EXHAUSTED if transcript.ending.exhausted else Outcome.WRONG
    return Verdict(outcome, matched / len(hidden), reason + _causes_text(causes), measures)


def _work_measures(behaviours: Sequence[str], transcript: Transcript) -> Json:
    """Measures of how the player worked, whatever it submitted."""
    probes, limit = transcript.evidence["probes"], transcript.time_limit
    return {
        "probes": probes["asked"],
        "own_probes": probes["own"],
        "behaviours": len(behaviours),
        "behaviours_triggered": len(probes["triggered"]),
        "triggered": {name: name in probes["triggered"] for name in behaviours},
        "seconds_left": None if limit is None else round(max(limit - transcript.seconds, 0.0), 1),
    }


def _matches(expected: Sequence[list[str]], answers: Sequence[Answer]) -> int:
    return sum(want == got for want, got in zip(expected, answers, strict=True))


def _own_match(evidence: Json) -> float | None:
    answers = evidence.get("own")
    if not answers:
        return None
    return _matches([probe["skipped"] for probe in evidence["probes"]["kept"]], answers) / len(answers)


def _theory(answers: Sequence[Answer]) -> str | None:
    """A fingerprint of the answers, or None for a submission that skips nothing or fails to run."""
    given = [answer if isinstance(answer, list) else None for answer in answers]
    return fingerprint(given) if any(given) else None


def _causes_text(causes: Json) -> str:
    return "".join(
        f"\n{name}: {counted(cause['trees'], 'failing tree')}. The smallest:\n"
        + textwrap.indent(cause["smallest"], "  ")
        for name, cause in causes.items()
    )
