PYTHON ?= python3
BIN := .venv/bin
# What each target needs is installed once, and again when the pins change.
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

# Tests run side by side, so NumPy's idle threads would only spin.
test thorough quick: export OPENBLAS_NUM_THREADS = 1

# The tests start hundreds of processes, which should not each compile the package's source.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test quick thorough windows cluster lint docs bench

# Workers are named, so that it plays on Ray however quick the machine is.
run: .venv/.run
	$(BIN)/tourney run --workers $$(getconf _NPROCESSORS_ONLN) $(ARGS)

# More processes than two cores, since many tests wait for Ray or for a time limit.
test: .venv/.test
	$(BIN)/pytest --numprocesses 3 --dist loadgroup -m "not thorough"

thorough: .venv/.test
	$(BIN)/pytest --numprocesses 2 -m thorough

windows:
	.ci/windows -m pytest -p no:cacheprovider -m "not slow or portable" $(ARGS)

quick: .venv/.test
	$(BIN)/pytest --numprocesses 2 -m "not slow"

# Ray behaves differently once its dashboard is installed, so this has an environment of its own.
cluster: BIN := .venv/cluster/bin
cluster: $(BIN)/python
	$(PYTHON) -m venv .venv/cluster
	$(INSTALL) '.[cluster]'
	$(BIN)/pytest tests/cluster/test_*.py

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Strict: a broken link, or a public name without a docstring, fails it.
docs: .venv/.dev
	$(BIN)/python docs/commands.py
	$(BIN)/python docs/api.py
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs . build/manual
	@echo "The manual is in build/manual/index.html"

bench: .venv/.bench
	$(BIN)/python -m benchmarks.speed

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "Python 3.11 to 3.14 is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

# Most of PyTorch is never imported, so Python is left to compile what is.
.venv/.test .venv/.dev .venv/.bench: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]' --no-compile
	@touch $@ .venv/.run
