# h5py, which reads EEGLAB files, has no wheel for Python 3.15 yet.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock --editable

.PHONY: reproduce quick test lint bench setup

reproduce: setup
	@$(BIN)/semrepro run

quick: setup
	@$(BIN)/semrepro run --config quick

test: .venv/has-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(CURDIR)/$(BIN):$$PATH" snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

bench: .venv/has-bench
	$(BIN)/python benchmarks/harness.py $(CASES)

setup: .venv/installed

.venv/installed: pyproject.toml requirements.lock .python-version
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' || \
		{ echo 'semrepro needs Python 3.14. Install it, or give its path: make PYTHON=/path/to/python3.14'; exit 1; }
	@echo "Installing the pinned packages into .venv"
	@$(PYTHON) -m venv .venv
	@$(INSTALL) .
	@touch $@

.venv/has-%: .venv/installed
	@$(INSTALL) ".[$*]"
	@touch $@
