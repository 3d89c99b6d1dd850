"""The model-labelled programs that the tool level is checked against."""

import re
from pathlib import Path
from typing import NamedTuple

from ogive.families.constraints_shell.classifier import Language, techniques_in
from ogive.families.constraints_shell.classifier.techniques import level_of

FOLDER = Path(__file__).parent / "data"
LANGUAGES = {".py": Language.PYTHON, ".c": Language.OTHER, ".sh": Language.SHELL}


class Labelled(NamedTuple):
    name: str
    level: int
    text: str

    @property
    def language(self):
        return LANGUAGES[Path(self.name).suffix]

    def classified(self):
        return level_of(techniques_in(self.text, self.language).keys())


def labelled(file="labelled_programs.txt"):
    parts = re.split(r"(?m)^=== (\S+) (\d)\n", (FOLDER / file).read_text())[1:]
    return [Labelled(parts[i], int(parts[i + 1]), parts[i + 2]) for i in range(0, len(parts), 3)]
