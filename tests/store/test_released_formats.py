"""A study stored in any released format opens whole. These fixtures are never made again."""

import json
import lzma

import pytest

import ogive
from ogive.analysis.record import read_record
from ogive.store.folder import STORE_FILE, reading
from ogive.store.schema import FORMAT_VERSION
from tests.store.make_fixture import FIXTURES


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_study_opens_whole_and_resumes(version, tmp_path):
    (tmp_path / STORE_FILE).write_bytes(
        lzma.decompress((FIXTURES / f"format-{version}.sqlite.xz").read_bytes())
    )
    then = [json.loads(line) for line in (FIXTURES / f"format-{version}.jsonl").read_text().splitlines()]

    card = ogive.load(tmp_path)
    assert [{name: now[name] for name in old} for now, old in zip(card.trials, then, strict=True)] == then
    assert len({row["family"] for row in card.rows}) >= 10
    card.save(tmp_path / "card.html")
    with reading(tmp_path) as store:
        for old in then:
            record = read_record(store, old["trial"])
            assert record.case.brief.prompt and len(record.transcript.turns) == old["turns"]

    resumed = ogive.run("baseline/medium", "arithmetic", out=tmp_path, levels=[1], trials=3)
    assert (len(resumed.rows), len(resumed.trials)) == (len(card.rows), len(then) + 1)
