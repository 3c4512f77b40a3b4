PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/installed-run
	$(BIN)/surrobench run configs/quickstart.yaml

test: .venv/installed-test
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks.speed

EXTRAS_test := [dev,cluster,pyearth]
EXTRAS_bench := [bench,pyearth]

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.$(EXTRAS_$*)'
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
