import json
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ogive.analysis.importers import cell_values
from ogive.core.errors import UsageError
from ogive.core.tables.text import MAX_BYTES
from tests.analysis.running import json_of, means, refusal, saved

SCORES = {"Zoë": [1, 0.5, 1, 0, 0.25, 1], "b": [0, 0.5, 1, 0, 0, 0.75]}
ROWS = [(player, f"q{item}", score) for player, scores in SCORES.items() for item, score in enumerate(scores)]
CLEAN = "player,item,score\n" + "".join(f"{player},{item},{score}\n" for player, item, score in ROWS)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
RECORDS = [dict(zip(("model", "item", "score"), row, strict=True)) for row in ROWS]
SAVED_AS = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "Windows-1252 with decimal commas": GERMAN.encode("cp1252"),
    "a stated separator": "sep=;\n" + GERMAN,
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "titles": '"Best" results, so far\nModel:,all,\n\n,,\n' + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,\n"),
    "headers in capitals": CLEAN.replace("player,item,score", " MODEL ,Question ID,Score"),
    "spaces and quotes": "".join('"' + line.replace(",", '" , "') + '"\n' for line in CLEAN.splitlines()),
    "percentages": "player,item,score\n" + "".join(f"{p},{i},{s:.1%}\n" for p, i, s in ROWS),
    "percentages in the header": "player,item,Score (%)\n"
    + "".join(f"{p},{i},{s * 100}\n" for p, i, s in ROWS),
    "words": CLEAN.replace(",1\n", ",TRUE\n", 1).replace(",1\n", ",Pass\n").replace(",0\n", ",no\n"),
    "joined files": CLEAN.replace("b,q0", "\ufeffplayer,item,score\nb,q0"),
    "totals and a remark": CLEAN + "Total,,6\n\nExported on Monday\n",
    "pasted from a chat": f"```csv\n{CLEAN}```\n",
    "a Markdown table": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in CLEAN.replace("\n", "\n---,---,---\n", 1).splitlines()
    ),
    "one column each": "item,Zoë,b\n"
    + "".join(f"q{i},{a},{b}\n" for i, (a, b) in enumerate(zip(*SCORES.values(), strict=True)))
    + "Average,0.6,0.4\n",
    "a data frame's index": ",Zoë,b\n"
    + "".join(f"{i},{a},{b}\n" for i, (a, b) in enumerate(zip(*SCORES.values(), strict=True))),
    "JSON Lines": "\n".join(map(json.dumps, RECORDS)),
    "a JSON array": json.dumps(RECORDS, indent=2),
}


def figures(path, *options):
    result = json_of("compare", path, *options)
    return result["players"], result["pairs"], result["saturation"]


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_as_people_save_it_gives_the_clean_result(form, tmp_path):
    clean = saved(tmp_path / "clean.csv", CLEAN)
    assert means(json_of("compare", clean)) == {"Zoë": 3.75 / 6, "b": 2.25 / 6}
    assert figures(saved(tmp_path / "other.txt", SAVED_AS[form])) == figures(clean)


@pytest.mark.parametrize(
    ("content", "warned"),
    [
        (CLEAN.encode("cp1252"), True),
        (CLEAN.replace("Zoë", "Зоя").encode("cp1251"), True),
        (CLEAN.encode() + "Zoë,q6,1\n".encode("cp1252"), True),
        *((CLEAN.encode(encoding), False) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le")),
    ],
    ids=["Windows-1252", "another code page", "mixed", "UTF-8", "marked UTF-8", "UTF-16", "unmarked UTF-16"],
)
def test_only_a_guessed_encoding_gets_a_note(content, warned, tmp_path):
    notes = json_of("compare", saved(tmp_path / "t.csv", content))["notes"]
    assert any("read as Windows-1252" in note for note in notes) == warned


@pytest.mark.parametrize("blank", ["", "NA", "n/a", "null", "#N/A", "fault"])
def test_an_empty_cell_is_missing(blank, tmp_path):
    result = json_of("compare", saved(tmp_path / "t.csv", f"item,a,b\nx,1,{blank}\ny,0,1\nz,1,1\n"))
    assert means(result) == {"a": 2 / 3, "b": 1}
    assert (result["pairs"][0]["n"], result["pairs"][0]["only_a"]) == (2, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n\nplayer,item,score\na,x,1\na,y,maybe\n", "t.csv, line 5, column 3 (score): 'maybe'"),
        ('player,item,score\na,"x\ny",1\na,z,inf\n', "line 4, column 3"),
        ('player,item,score\na,x,"1,234"\na,y,7\n', "line 2, column 3 (score): '1,234' could hold thousands"),
        ("player;item;score\na;x;1.234\na;y;7\n", "--decimal"),
        ("player,item,score\na,x,1\na,y,0,5\n", "line 3, column 4"),
        ("player,item,score\na,x,50%\na,y,80\n", "line 3, column 3 (score): '80' stands among percentages"),
        ("player,item,score\na,x,1\n,y,0\n", "line 3, column 1 (player): the player is missing"),
        ('player,item,score\na,"x,1\na,y,0\n', "line 2: a quoted cell"),
        ("player,item,SCORE,Score\na,x,1,0\n", "columns 3 and 4"),
        ("player,item,correct,reward\na,x,1,0\n", "--score"),
        ("player,score\na,1\n", "--item"),
        ("item,a,b,hops\nx,1,0,3\n", "line 2, column 4 (hops)"),
        ("player,item,metric,score\na,x,f1,1\na,x,bleu,0\n", "--where metric=bleu"),
        ('{"player": "a", "item": 1, "score": 1}\n{"player": ', "line 2, column 12"),
        ('{"player": "a", "item": 1, "score": [1]}', "line 1, column 3"),
        ("player,item,score\n", "holds no results"),
        ("player,item,score\na,x,\n", "no values of score"),
        (b"PK\x03\x04", "workbook"),
        ("{}\n{}", "holds no results"),
        ("", "is empty"),
    ],
)
def test_what_is_ambiguous_is_pointed_at(content, message, tmp_path):
    assert message in refusal("compare", saved(tmp_path / "t.csv", content))


@pytest.mark.parametrize(
    ("written", "options", "mean"),
    [
        ("1.234;0,5", (), 617.25),
        ("1,234;2", (), 1.617),
        ("1,234;0.5", (), 617.25),
        ("1.234;2", ("--decimal", "comma"), 618),
        ("1.234;2", ("--decimal", "point"), 1.617),
        ("1 234,5;$1,5", (), 618),
        ("1,2345;2", (), 1.61725),
        ("1.2345;1.234", (), 1.23425),
    ],
)
def test_other_cells_or_an_option_settle_the_decimal_mark(written, options, mean, tmp_path):
    first, second = written.split(";")
    path = saved(tmp_path / "t.csv", f"player;item;score\na;x;{first}\na;y;{second}\n")
    assert means(json_of("compare", path, *options)) == {"a": pytest.approx(mean)}


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    assert "256 MiB" in refusal("compare", tmp_path / "big.csv")


def test_one_name_in_two_tasks_is_two_items(tmp_path):
    result = json_of("compare", saved(tmp_path / "t.csv", "model,task,id,acc\na,x,1,1\na,y,1,0\n"))
    assert result["players"][0]["n"] == 2


def test_an_item_may_be_called_sum(tmp_path):
    result = json_of(
        "compare", saved(tmp_path / "t.csv", "model,item,score\na,sum,1\na,z,0\nb,z,0\nb,sum,1\n")
    )
    assert [player["n"] for player in result["players"]] == [2, 2]


def test_a_quote_among_tabs_may_be_only_a_character(tmp_path):
    path = saved(tmp_path / "t.tsv", 'model\titem\tscore\na\t"To be" is by?\t1\na\tz\t0\n')
    assert means(json_of("compare", path)) == {"a": 0.5}


def test_files_without_players_are_named_for_them_and_namesakes_stay_apart(tmp_path):
    bare = [saved(tmp_path / f"{name}.csv", f"id,passed\n1,{name}\n") for name in ("yes", "no")]
    assert means(json_of("compare", *bare)) == {"yes": 1, "no": 0}
    named = [saved(tmp_path / f"{name}.csv", f"model,id,passed\nm,1,{name}\n") for name in ("yes", "no")]
    assert means(json_of("compare", *named)) == {"m [yes]": 1, "m [no]": 0}


def test_a_family_column_parts_tasks_but_not_models(tmp_path):
    makers = saved(tmp_path / "t.csv", "model,family,item,score\na,llama,x,1\nb,qwen,x,0\n")
    assert len(json_of("compare", makers)["pairs"]) == 1
    tasks = saved(tmp_path / "t.csv", "model,family,item,score\na,f,x,1\na,g,x,0\nb,f,x,0\nb,g,x,0\n")
    assert [pair["family"] for pair in json_of("compare", tasks)["pairs"]] == ["f", "g"]
    for option in (["--pool"], ["--by", "family"]):
        assert [pair["n"] for pair in json_of("compare", tasks, *option)["pairs"]] == [2]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.integers(-(10**11), 10**11))
def test_numbers_survive_either_convention(hundredths):
    english = f"{hundredths / 100:,.2f}"
    assert (
        cell_values.number(english, ".")
        == cell_values.number(english.translate({44: 46, 46: 44}), ",")
        == hundredths / 100
    )


def test_a_damaged_file_gets_a_result_or_a_message(tmp_path):
    random, refused = Random(1), 0
    for _ in range(60):
        content = random.choice(list(SAVED_AS.values()))
        data = bytearray(content.encode() if isinstance(content, str) else content)
        for _ in range(3):
            data[random.randrange(len(data))] = random.choice(b'",;\n\t{}[]%-.0 \xff')
        try:
            assert json_of("compare", saved(tmp_path / "t.csv", bytes(data)))["players"]
        except UsageError as error:
            assert "t.csv" in str(error)
            refused += 1
    assert 0 < refused < 60


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.text("0123.,-e", min_size=1, max_size=9) | st.floats().map(repr))
def test_a_plain_number_is_one_that_every_check_would_let_through(text):
    if cell_values.is_plain_number(text):
        assert cell_values.number(text, ".") == float(text)
        assert not cell_values.is_ambiguous(text)
        assert cell_values.decimal_mark(text) == ("." if "." in text else None)
