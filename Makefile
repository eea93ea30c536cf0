PYTHON ?= python3
BIN := .venv/bin
# A build of PyTorch, such as cpu, cu126 or cu130, in place of pip's usual one: see docs/gpu.md.
TORCH ?=
READY := .venv/ready$(TORCH:%=-%)

.PHONY: all test test-slurm bench
all: $(READY)
	$(BIN)/snakemake --cores all

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check workflow
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-slurm: $(READY)
	$(BIN)/python -m scripts.slurm $(BIN)/pytest -m slurm

bench: $(READY)
	$(BIN)/pip install --quiet --constraint .venv/constraints.txt --editable '.[bench]'
	$(BIN)/python -m scripts.bench

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "tgvae needs Python 3.15 or later: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv
ifdef TORCH
	$(BIN)/pip install --force-reinstall 'torch<2.17' --index-url https://download.pytorch.org/whl/$(TORCH)
	grep -v '^torch==' constraints.txt > .venv/constraints.txt
else
	cp constraints.txt .venv/constraints.txt
endif
	$(BIN)/pip install --no-compile --constraint .venv/constraints.txt --editable '.[dev]'
	rm -f .venv/ready*
	touch .venv/ready $@
