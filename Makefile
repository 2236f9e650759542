PYTHON ?= python3
BIN := .venv/bin

.PHONY: book test lint bench

book: .venv/installed
	$(BIN)/quantlib book

test: .venv/installed
	$(BIN)/pytest -q -n 2

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed
	$(BIN)/pip install -q -c requirements.txt -e ".[peers,stan]"
	$(BIN)/python -m benchmarks

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.txt -e .
	touch $@
