PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: run test test-semantic faults lint bench

run: .venv/.installed
	$(BIN)/memdocket serve --demo

test: .venv/.installed-dev
	tests/support/system-packages
	$(BIN)/pytest -n 2 --dist worksteal
	TEST_DATABASE=postgres $(BIN)/pytest -n 2 --dist worksteal

faults: .venv/.installed-dev
	tests/support/system-packages
	FAULTS=long TEST_DATABASE=sqlite $(BIN)/pytest tests/faults
	FAULTS=long TEST_DATABASE=postgres $(BIN)/pytest tests/faults

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	export MEMDOCKET_HOME=$$(mktemp -d) MEMDOCKET_PUBLIC_URL=https://memdocket.example; \
	trap 'rm -r "$$MEMDOCKET_HOME"' EXIT; \
	$(BIN)/memdocket tenant list && $(BIN)/memdocket makemigrations --check --dry-run && \
	$(BIN)/memdocket check --deploy --fail-level WARNING

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/.installed

# In an environment of its own, so that .venv stays free of PyTorch. The tests download two small models.
test-semantic: .venv-semantic/.installed
	.venv-semantic/bin/pytest tests/semantic

.venv-semantic/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-semantic
	.venv-semantic/bin/python -m pip install --quiet torch==2.13.0
	.venv-semantic/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[semantic,dev]'
	touch $@

bench: .venv/.installed-dev
	$(INSTALL) --upgrade --target .venv/peer memgovern==0.5.0
	PYTHONPATH=.venv/peer $(BIN)/python -m tests.benchmarks.speed $(OPTIONS)
