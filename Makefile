PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test slow lint lowest bench

run: .venv/installed-run
	$(BIN)/surrobench run configs/quickstart.yaml

MARKED_test := not slow
MARKED_slow := slow

# Tests start the program many times, and Python may be set never to cache its bytecode.
test slow: .venv/installed-test
	$(BIN)/python -m compileall -q surrobench
	$(BIN)/pytest -q -n auto --dist worksteal -m '$(MARKED_$@)'

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A small study on the lowest versions that pyproject.toml allows, in an environment of its own.
lowest: .venv/installed-test
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --python .venv/lowest --resolution lowest-direct --editable .
	.venv/lowest/bin/python .ci/small_study.py

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks.speed

EXTRAS_test := [dev,cluster,pyearth]
EXTRAS_bench := [bench,pyearth]

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.$(EXTRAS_$*)'
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
