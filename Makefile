BIN := .venv/bin
PINS := pyproject.toml constraints.txt
# The tests start the program hundreds of times, which is slow without cached bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo setup lint test pytest test-real bench validity small-models picture reference

demo: .venv/.base
	$(BIN)/ogive demo

setup: .venv/.base
	@sh scripts/system-packages.sh run

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/deptry src

test: .venv/.dev
	@$(MAKE) --no-print-directory -j 2 lint pytest

# The matrices are small, so more BLAS threads only take time from the other workers.
pytest: .venv/.dev
	@sh scripts/system-packages.sh test
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 3 --dist worksteal

test-real: .venv/.all
	$(BIN)/pytest -m real -rs $(ARGS)

bench: .venv/.all
	$(BIN)/python -m benchmarks $(ARGS)

validity: .venv/.dev
	$(BIN)/python -m benchmarks.validity $(ARGS)

small-models: .venv/.base
	$(BIN)/python -m scripts.small_models runs/small-models "$$SERVE"

picture: .venv/.dev
	@sh scripts/system-packages.sh test
	$(BIN)/ogive report runs/small-models
	$(BIN)/python -m scripts.card_picture runs/small-models/card.html docs/card.png

reference: .venv/.base
	$(BIN)/python -m scripts.command_reference

.venv/.base: $(PINS)
	@sh scripts/environment.sh "ogive" --compile-bytecode --editable .
	@touch $@

# Without compiling: most of what is installed is never imported.
.venv/.dev: $(PINS)
	@sh scripts/environment.sh "ogive and the development tools" --editable . --group dev
	@touch .venv/.base $@

.venv/.all: .venv/.dev
	@sh scripts/system-packages.sh test
	@sh scripts/environment.sh "every extra, Selenium and the peers of the benchmarks" --all-extras -r pyproject.toml --group bench --group real
	@touch $@
