# Each target makes .venv and builds the engine if need be.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet
ENGINE := $(wildcard src/*.* src/simd/* kmeans_c/include/* kmeans_c/*.pxd) setup.py

.PHONY: demo test lint package wheel cross sanitize campaign mutants bench sweep judgement clean
.PRECIOUS: .venv/group-%

demo: .venv/built .venv/group-demo
	$(BIN)/python examples/quantise_photo.py
	$(BIN)/python examples/segment_wines.py

test: .venv/built .venv/group-test
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/built .venv/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(BIN):$$PATH" cython-lint src/*.pyx src/*.pxd kmeans_c/*.pxd examples/*/*.pyx
	$(BIN)/mypy

# Builds a wheel from the sdist, installs it in a clean environment, and runs it from elsewhere.
package: .venv/group-lint
	rm -rf dist
	$(BIN)/python -m build --quiet
	$(BIN)/python -m venv dist/venv
	dist/venv/bin/python -m pip install --quiet dist/*.whl --group demo
	cd dist && venv/bin/python ../examples/quantise_photo.py
	dist/venv/bin/python -m pip install --quiet "$$(echo dist/*.whl)[analysis]"
	cd dist && venv/bin/python ../examples/segment_wines.py && venv/bin/kmeans-c --help

wheel: .venv/group-wheels
	tools/wheel.sh $(ARGS)

cross: .venv/built .venv/group-test .venv/group-wheels
	tools/cross.sh

sanitize: .venv/built .venv/group-test
	tools/sanitize.sh $(ARGS)

campaign: .venv/built .venv/group-test
	$(BIN)/python tests/campaign.py $(ARGS)

mutants: .venv/built .venv/group-test
	$(BIN)/python tools/mutants.py $(ARGS)

bench: .venv/built .venv/group-bench
	$(BIN)/python -m benchmarks.compare $(ARGS)

sweep: .venv/built .venv/group-bench
	$(BIN)/python -m benchmarks.sweep $(ARGS)

judgement: .venv/built .venv/group-bench
	$(BIN)/python -m benchmarks.judgement $(ARGS)

clean:
	rm -rf .venv build dist *.egg-info kmeans_c/_engine/*.so

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/group-%: pyproject.toml | $(BIN)/python
	$(PIP) --group $*
	@touch $@

.venv/built: $(ENGINE) .venv/group-build
	$(BIN)/python setup.py --quiet build_ext --inplace
	$(PIP) --no-build-isolation --editable ".[all]"
	@touch $@
