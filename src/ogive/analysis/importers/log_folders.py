"""Finds other programs' logs in a folder, or beside a file of their totals."""

import os
import re
from pathlib import Path

from ogive.analysis.importers import harbor, helm, terminal_bench
from ogive.analysis.importers.lm_eval_logs import SAMPLES_FILE, samples_beside
from ogive.core.tables.text import check_size

_INSPECT_JSON = "????-??-??T*_*.json"
_AGENT_FILES = (harbor.RESULT_FILE, terminal_bench.RESULTS_FILE)
_TRIAL_FIELD = re.compile(rb'"(trial_name|failure_mode)"\s*:')
_JOB_FIELD = re.compile(rb'"n_total_trials"\s*:')


def logs_in(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        paths = [Path(parent, name) for name in names]
        trials = [path for path in paths if path.name in _AGENT_FILES and _holds(path, _TRIAL_FIELD)]
        if trials:
            folders.clear()  # Below are the same trials again, and whatever files the agent wrote.
        found += trials + list(filter(_is_log, paths))
    return sorted(found)


def logs_for(path: Path) -> list[Path]:
    """The logs behind a file of totals, if they are in their usual place. Otherwise the file itself."""
    logs = samples_beside(path)
    if path.name == "stats.json" and path.with_name(helm.STATS_FILE).is_file():
        logs = [path.with_name(helm.STATS_FILE)]
    if path.name == harbor.RESULT_FILE and _holds(path, _JOB_FIELD):
        logs = logs_in(path.parent)
    return logs or [path]


def _is_log(path: Path) -> bool:
    if path.suffix == ".eval" or path.name == helm.STATS_FILE:
        return True
    return path.match(_INSPECT_JSON) or bool(SAMPLES_FILE.fullmatch(path.name))


def _holds(path: Path, field: re.Pattern[bytes]) -> bool:
    """Any program may write a file called results.json, so the name is not enough."""
    check_size(path, path.stat().st_size)
    return path.is_file() and bool(field.search(path.read_bytes()))
