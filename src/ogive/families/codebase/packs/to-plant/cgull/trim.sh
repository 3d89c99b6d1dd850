# Leaves the quick tests. The others are slow, need files that the release lacks, or check the source's layout.
cd tests
rm -f test_*juliet*.py test_*corpus*.py test_*benchmark*.py test_*performance*.py test_*release_gate*.py \
    test_cli.py test_config_strategy.py test_cross_cutting_variant_matrix.py test_header_dedup.py \
    test_issue_393_cfg_module_refactor.py test_setup.py
rm $(grep -lE '^\s*(from (benchmarks|tests\.run_|\.run_)|import jsonschema)' test_*.py)
