import json
import math

import pytest
from pytest import approx

from testkit import VECTOR_FOLDER
from tests.analysis.running import json_of, refusal, saved, text_of

CASES = json.loads((VECTOR_FOLDER / "curve.json").read_text())["cases"]


def counts(case):
    return list(zip(*(case["input"][name] for name in ("dial", "passes", "trials")), strict=True))


def counts_table(case):
    return "level,passes,trials\n" + "".join(f"{level},{k},{n}\n" for level, k, n in counts(case))


@pytest.mark.parametrize("case", [case for case in CASES if case.get("mle")], ids=lambda case: case["name"])
def test_fits_agree_with_the_references(case, tmp_path):
    log = case["input"]["scale"] != "linear"
    (row,) = json_of("fit", saved(tmp_path / "t.csv", counts_table(case)), *["--log"] * log)["rows"]
    fitted = math.log(row["threshold"]["value"]) if log else row["threshold"]["value"]
    assert fitted == approx(case["mle"]["threshold"], abs=0.08 if "lapse" in case["name"] else 0.03)


def test_single_trials_as_a_spreadsheet_saves_them_give_the_same_fit(tmp_path):
    trials = [f"{level};{'YES' if i < k else 'no'}" for level, k, n in counts(CASES[0]) for i in range(n)]
    sheet = "Résultats\r\n\r\nLEVEL;Passed\r\n" + "\r\n".join([*trials, "5.6;"]).replace(".", ",")
    (clean,) = json_of("fit", saved(tmp_path / "t.csv", counts_table(CASES[0])))["rows"]
    (row,) = json_of("fit", saved(tmp_path / "t.csv", sheet.encode("cp1252")))["rows"]
    assert "read as Windows-1252" in row["notes"][0]
    assert "1 row with no result" in row["notes"][1]
    assert {**row, "notes": []} == clean


def test_nothing_is_extrapolated(tmp_path):
    path = saved(tmp_path / "t.csv", "player,level,passes,trials\na,1,9,9\na,2,9,9\nb,1,0,9\nb,2,0,9\n")
    thresholds = [row["threshold"] for row in json_of("fit", path)["rows"]]
    assert [(each["value"], each["beyond"]) for each in thresholds] == [(None, "above"), (None, "below")]
    assert "above 2" in text_of("fit", path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("level,passes,trials\n1,5,4\n", "line 2, column 2"),
        ("level,passes,trials\n1,1,\n", "line 2, column 3"),
        ("level,passed\n1,1\n2,0.5\n", "line 3, column 2"),
        ("level,passed\n1,1\n,0\n", "line 3, column 1"),
        ("level,passed\n0,1\n", "logarithmic"),
        ("level,passes\n1,3\n", "no column of trials"),
        ("size,passed\n1,1\n", "--level"),
        ("level,passed\n1,\n", "no scored trials"),
    ],
)
def test_bad_rows_are_pointed_at(content, message, tmp_path):
    assert message in refusal("fit", saved(tmp_path / "t.csv", content), "--log")
