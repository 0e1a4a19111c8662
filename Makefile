# Each target makes .venv and builds the engine if need be.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet
ENGINE := $(wildcard src/*.* src/simd/*) setup.py

.PHONY: demo test lint bench sweep clean
.PRECIOUS: .venv/group-%

demo: .venv/built .venv/group-demo
	$(BIN)/python examples/quantise_photo.py

test: .venv/built .venv/group-test
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/built .venv/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint src
	$(BIN)/mypy

bench: .venv/built .venv/group-bench
	$(BIN)/python -m benchmarks.compare $(ARGS)

sweep: .venv/built .venv/group-bench
	$(BIN)/python -m benchmarks.sweep $(ARGS)

clean:
	rm -rf .venv build dist *.egg-info kmeans_c/_engine/*.so

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/group-%: pyproject.toml | $(BIN)/python
	$(PIP) --group $*
	@touch $@

.venv/installed: .venv/group-build
	$(PIP) --no-build-isolation --editable .
	@touch $@ .venv/built

.venv/built: $(ENGINE) | .venv/installed
	@test $@ -nt $(firstword $(shell ls -t $(ENGINE))) || $(BIN)/python setup.py --quiet build_ext --inplace
	@touch $@
