"""What a workspace's changes are taken to be."""

from ogive.families.codebase.trees import changes_in
from ogive.sandbox import File, SandboxSpec, open_sandbox
from tests.sandbox.support import in_loop, said


async def changes_after(command, tree):
    async with open_sandbox("bubblewrap", SandboxSpec(files=tree)) as box:
        await said(box, command)
        return await changes_in(box, tree)


@in_loop
async def test_a_file_with_an_unprintable_name_is_not_taken_for_deleted():
    tree = {f"{name}\u00a0.txt": File(b"old\n") for name in ("kept", "edited", "removed")}
    changes = await changes_after("echo new | tee edited*; rm removed*", tree)
    assert changes == {"edited\u00a0.txt": File(b"new\n"), "removed\u00a0.txt": None}


@in_loop
async def test_an_unreadable_file_is_not_taken_for_deleted_among_many_skipped():
    tree = {"removed.py": File(b""), "unreadable.py": File(b"")}
    pipes = "mkfifo pipe{1..120}"
    assert await changes_after(f"{pipes}; rm removed.py; chmod 0 unreadable.py", tree) == {"removed.py": None}
