PYTHON ?= python3
BIN := .venv/bin

.PHONY: all test test-slurm bench
all: .venv/ready
	$(BIN)/snakemake --cores all

test: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check workflow
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-slurm: .venv/ready
	$(BIN)/python -m scripts.slurm $(BIN)/pytest -m slurm

bench: .venv/ready
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[bench]'
	$(BIN)/python -m scripts.bench

.venv/ready: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "tgvae needs Python 3.15 or later: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
