"""Whether the graders of the clone families pass what they must, and fail what they must."""

import json
import re
import subprocess

from benchmarks.tables import print_table
from testkit.cli import OGIVE

CASES = {"clone": 4, "clone-gitignore": 4, "clone@1": 100}


def audited(family, count):
    # A failed audit is a result too, so its exit status is not checked.
    command = [*OGIVE, "audit", family, "-n", str(count), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["subjects"]


def most_matched(controls, prefix):
    """The largest share of the hidden trees that any control of this kind got right."""
    shares = []
    for control in controls:
        found = re.match(r"Matched (\d+) of (\d+)", control["detail"])
        if found and control["name"].startswith(prefix):
            shares.append(int(found[1]) / int(found[2]))
    return f"{max(shares):.1%}" if shares else ""


def audit_row(family, count):
    subjects = audited(family, count)
    controls = [control for subject in subjects for control in subject["controls"]]
    return (
        f"`{family}`",
        f"{sum(subject['ok'] for subject in subjects)} of {len(subjects)}",
        f"{len(controls):,}",
        most_matched(controls, "skip nothing"),
        most_matched(controls, "without"),
    )


def main():
    print("## Audits of the clone families\n")
    print("`ogive audit`, on cases across the dial. The target is that every control holds on every case.")
    print("The last columns give the most hidden trees that a wrong solution matched.")
    columns = (
        "Family",
        "Cases on which every control holds",
        "Plays",
        "The stub",
        "With one behaviour dropped",
    )
    print_table(columns, (audit_row(*each) for each in CASES.items()))


if __name__ == "__main__":
    main()
