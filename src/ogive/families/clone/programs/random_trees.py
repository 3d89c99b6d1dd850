"""Draws trees as the samples and the hidden trees were drawn."""

from random import Random

from ogive.families.clone.programs.disk import Tree

MOST_FILES = 16
_FOLDERS = ("build", "docs", "tests", "lib", "src")
_STEMS = ("api", "core", "data", "echo", "index", "main", "notes", "plan", "setup", "util", "view", "zone")
_EXTENSIONS = ("py", "md", "log", "json", "txt")


def random_tree(random: Random, files: int = MOST_FILES) -> Tree:
    """A tree in memory, as `reference.ask` takes it. Hidden trees have from 6 to 16 files."""
    folders = [_folder(random) for _ in range(2 + files // 3)]
    tree: Tree = {}
    while len(tree) < files:
        tree[random.choice(folders) + _name(random)] = [_text(random), _mode(random)]
    return tree


def _folder(random: Random) -> str:
    return "".join(f"{name}/" for name in random.sample(_FOLDERS, random.choice((0, 0, 1, 1, 2, 2, 3))))


def _name(random: Random) -> str:
    stem = random.choice(_STEMS)
    if random.random() < 0.35:
        stem = stem.title()
    endings = [ending for ending in ("-old", "_new", "2") if random.random() < 0.35]
    return f"{stem}{''.join(endings)}.{random.choice(_EXTENSIONS)}"


def _text(random: Random) -> str:
    words = [word for word in ("TODO", "DRAFT", "KEY") if random.random() < 0.3]
    return " ".join(words).ljust(int(random.random() * 61), ".")


def _mode(random: Random) -> int:
    mode = 0o644
    for bits in (0o100, 0o200, 0o044):
        if random.random() < 0.35:
            mode ^= bits
    return mode
