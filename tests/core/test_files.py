import pytest

from ogive.core.errors import UsageError
from ogive.core.files import UNICODE, decode, read_text

# Short texts, and those full of symbols, are the ones that detectors misread.
TEXTS = [
    "player\titem\tscore\nq0\t0\t✓\n",
    "player|item|score\n€5|0|q0\n",
    "item,a,b\nq0,\x1b[32mok\x1b[0m,1\n",
    "BM25,dense,item\n1,0,Zoë",
    "item,score,player\nq0,1,café",
    'item,score\n<meta charset="windows-1252"> Zoë,1\n',
    'item,score\n<meta charset="utf-16">,1\n',
    'name = "模型"\n',
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_is_never_taken_for_another_encoding(encoding):
    for text in TEXTS:
        assert decode(text.encode(encoding))[0] == text
        assert decode(text.encode(encoding), (*UNICODE, "cp1252"))[0] == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("end", ["Zoë\n", "café", "€5"])
def test_the_only_accent_may_be_on_the_last_line(encoding, end):
    text = "1,a\n" * 100_000 + end
    assert decode(text.encode(encoding), (*UNICODE, "cp1252")) == (text, encoding)


@pytest.mark.parametrize(("text", "encoding"), [("Zoë", "cp1252"), ("Модель", "cp1251")])
def test_a_file_that_may_become_a_prompt_must_be_unicode(text, encoding, tmp_path):
    (tmp_path / "task.md").write_text(f"Say {text}.\n", encoding)
    with pytest.raises(UsageError, match="Save it as UTF-8"):
        read_text(tmp_path / "task.md", "instruction")


def test_an_empty_file_is_empty_text():
    assert decode(b"")[0] == ""
