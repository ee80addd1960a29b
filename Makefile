PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint pytest lock

install: .venv/installed

demo: install
	@$(BIN)/threadqa demo

test: install
	tests/install_postgres.sh
	$(MAKE) --no-print-directory --jobs 2 lint pytest

lint:
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

pytest:
	$(BIN)/pytest -q

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[test]"
	touch $@

# Pins whatever is installed, less the suffix of a CPU or CUDA build.
lock:
	$(BIN)/pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt
