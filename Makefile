# Needs only Python 3.11 or later and make. Everything is installed into .venv.
PYTHON ?= python3
NEWEST_PYTHON ?= python3.14
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet
SOURCE ?= --sample
DB ?= $(if $(filter --sample,$(SOURCE)),sample.duckdb,sentpos.duckdb)
OLD_DUCKDB := .venv/duckdb-1.4.2

.PHONY: study install test bounds lint bench lock

study: install
	$(BIN)/sentpos study "$(SOURCE)" --db "$(DB)"

install: .venv/.installed

test: .venv/.dev
	SENTPOS_OLD_DUCKDB=$(abspath $(OLD_DUCKDB)) $(BIN)/pytest -n 2

bounds: .venv/.dev
	scripts/check_bounds.sh "$(NEWEST_PYTHON)"

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/sqlfluff lint sentpos
	$(BIN)/lint-imports --no-cache

bench: .venv/.bench
	$(BIN)/python benchmarks/run.py "$(SENTPOS_DATA)" $(SUITES)

lock: .venv/.dev
	$(BIN)/uv pip compile pyproject.toml --universal --all-extras --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock

.venv/.installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(PIP) --constraint requirements.lock --editable .
	$(BIN)/python -m compileall -q sentpos
	touch $@

.venv/.dev: .venv/.installed
	$(PIP) --constraint requirements.lock --editable '.[dev]'
	$(PIP) --upgrade --no-deps --target $(OLD_DUCKDB) 'duckdb==1.4.2'
	touch $@

.venv/.bench: .venv/.installed
	$(PIP) --constraint requirements.lock --editable '.[bench]'
	touch $@
