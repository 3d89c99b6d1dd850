BIN := .venv/bin
READY := .venv/.ready

.PHONY: setup demo test lint test-real bench picture

setup: $(READY)
	@sh scripts/system-packages.sh run

$(READY): pyproject.toml constraints.txt
	@sh scripts/environment.sh
	@touch $@

demo: $(READY)
	$(BIN)/ogive demo

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

test: lint
	@sh scripts/system-packages.sh test
	$(BIN)/pytest -q -n auto --maxprocesses 4

test-real: $(READY)
	@sh scripts/system-packages.sh test
	$(BIN)/pytest -m real -rs $(ARGS) tests/real

picture: demo
	@sh scripts/system-packages.sh test
	$(BIN)/python -m scripts.card_picture runs/demo/card.html docs/card.png
