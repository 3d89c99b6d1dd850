import os
from typing import Any

# A tree in memory: {"docs/notes.txt": ["the contents\n", 0o644], ...}. One character is one byte.
Tree = dict[str, list[Any]]


def read_tree(root: str) -> Tree:
    """The regular files under `root`."""
    tree = {}
    folders = [""]
    for folder in folders:
        for entry in os.scandir(f"{root}/{folder}"):
            if entry.is_dir(follow_symlinks=False):
                folders.append(f"{folder}{entry.name}/")
            elif entry.is_file(follow_symlinks=False):
                status, file = entry.stat(), os.open(entry.path, os.O_RDONLY)
                tree[folder + entry.name] = [
                    os.read(file, status.st_size).decode("latin-1"),
                    status.st_mode & 0o777,
                ]
                os.close(file)
    return tree


def write_tree(root: str, tree: Tree) -> None:
    """Create the folder `root`, with these files in it."""
    for folder in sorted({"", *(path.rpartition("/")[0] for path in tree)}):
        os.makedirs(f"{root}/{folder}", exist_ok=True)
    for path, (text, mode) in tree.items():
        with open(f"{root}/{path}", "wb", buffering=0) as file:
            file.write(text.encode("latin-1"))
            os.fchmod(file.fileno(), mode)
