"""Studies as Inspect's logs. Whatever runs Inspect itself is in tests/real."""

import pytest

import ogive
from ogive.analysis.importers.inspect_logs import read_eval_file
from ogive.analysis.importers.table import Origin
from ogive.cli.export import Format, export
from ogive.core.errors import UsageError


def test_an_export_holds_the_trials_and_the_threshold(tmp_path):
    from inspect_ai.log import read_eval_log

    card = ogive.run("baseline/weak", "sat", out=tmp_path, trials=12, seed="not for the log")
    for _ in range(2):
        export(tmp_path, Format.EVAL)
    (path,) = (tmp_path / "logs").iterdir()
    log = read_eval_log(path)
    assert [sample.metadata for sample in log.samples] == list(card.trials)
    assert [sample.scores["verdict"].value for sample in log.samples] == [t["score"] for t in card.trials]
    name, first = next(iter(log.results.scores[0].metrics.items()))
    assert (name, first.value) == ("threshold", pytest.approx(card.rows[0]["headline"]["value"]))
    assert "not for the log" not in log.model_dump_json()

    table = read_eval_file(path)
    assert table.origin is Origin.OGIVE
    assert set(table.labels(table.find("schedule"))) == {"adaptive"}


def test_only_logs_go_to_a_folder(tmp_path):
    with pytest.raises(UsageError, match="--out is for --format eval"):
        export(tmp_path, Format.CSV, out=tmp_path / "trials.csv")
