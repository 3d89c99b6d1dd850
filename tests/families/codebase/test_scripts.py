import pytest

from ogive.families.codebase.dependencies import _point_at_sandbox_python


@pytest.mark.parametrize(
    ("start", "first_line"),
    [
        ("#!/opt/env/bin/python3.11\n", "#!/usr/bin/python3"),
        ("#!/bin/sh\n'''exec' \"/my env/bin/python\" \"$0\" \"$@\"\n' '''\n", "#!/usr/bin/python3"),
        ("#!/bin/sh\n", "#!/bin/sh"),
    ],
)
def test_an_installed_python_script_starts_the_sandboxs_interpreter(tmp_path, start, first_line):
    script = tmp_path / "tool"
    script.write_text(f"{start}main()\n")
    _point_at_sandbox_python(script)
    assert script.read_text().splitlines()[0] == first_line
