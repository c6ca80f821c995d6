PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
TORCH := $(shell grep '^torch==' constraints.txt)

# `make run MODELS=0` installs and downloads nothing for the models, and judges by rules alone.
MODELS ?= 1

.PHONY: run test test-models heads faults lint bench

run: .venv/.installed
ifeq ($(MODELS),0)
	MEMDOCKET_SEMANTIC=0 $(BIN)/memdocket serve --demo
else
	@$(MAKE) --no-print-directory .venv/.installed-models || echo "PyTorch could not be installed."
	$(BIN)/memdocket serve --demo
endif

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

# On Linux pip's usual PyTorch brings several GB of GPU libraries. uv knows where the CPU build is.
.venv/.installed-models: pyproject.toml constraints.txt | .venv/.installed
	@echo "Installing PyTorch's CPU build and transformers (about 230 MB to download, 1 GB on disk)."
	@echo "Three models (560 MB) follow at the first start. 'make run MODELS=0' does without all this."
	@$(INSTALL) '$(TORCH)+cpu' 2>/dev/null || { $(INSTALL) uv && \
	$(BIN)/uv pip install --quiet --python $(BIN)/python --torch-backend cpu --constraint constraints.txt $(TORCH); }
	$(INSTALL) --editable '.[semantic]'
	touch $@

test-models: .venv/.installed-dev .venv/.installed-models
	$(BIN)/pytest tests/models

heads: .venv/.installed-models
	$(BIN)/python -m training.fit
	$(BIN)/python -m training.fit_recall

bench: .venv/.installed-dev .venv/.installed-models
	$(INSTALL) --upgrade --target .venv/peer memgovern==0.5.0 mem0ai==2.2.1
	PYTHONPATH=.venv/peer $(BIN)/python -m tests.benchmarks.speed $(OPTIONS)
