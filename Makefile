PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: install demo test test-real lint docs bench

install: .venv/installed

demo: install
	$(BIN)/rumorgraph demo

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist loadfile

# Real datasets, downloaded models and real servers: see docs/development.md.
test-real: .venv/installed-ci
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder -m real --durations 15

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-dev
	$(BIN)/python -m docs.generate

bench: .venv/installed-ci
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[models]'
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	touch $@
