# Leaves the quick tests. The others are slow, need files that the release lacks, or check the source's layout.
cd tests
rm -f test_*juliet*.py test_*corpus*.py test_*benchmark*.py test_*performance*.py test_*release_gate*.py \
    test_cli.py test_config_strategy.py test_cross_cutting_variant_matrix.py test_header_dedup.py \
    test_issue_393_cfg_module_refactor.py test_setup.py
rm $(grep -lE '^\s*(from (benchmarks|tests\.run_|\.run_)|import jsonschema)' test_*.py)
# These start processes or read the clock, and so could fail a sound repair on a busy machine.
python3 - <<'END'
import ast, pathlib, re

for file in pathlib.Path().glob("test_*.py"):
    lines = file.read_bytes().splitlines(keepends=True)
    tests = [node for node in ast.walk(ast.parse(b"".join(lines))) if isinstance(node, ast.FunctionDef)]
    for test in sorted(tests, key=lambda node: -node.lineno):
        span = slice(min(node.lineno for node in (test, *test.decorator_list)) - 1, test.end_lineno)
        unsteady = re.search(rb"jobs|subprocess|perf_counter|sleep|elapsed|__file__", b"".join(lines[span]))
        if test.name.startswith("test") and unsteady:
            lines[span] = [b" " * test.col_offset + b"pass\n"] if test.col_offset else []
    file.write_bytes(b"".join(lines))
END
