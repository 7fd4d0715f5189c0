PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
# One process per core, each with one thread. A module's tests stay together, so its fixtures are built once.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile
# These modules import PyTorch or Spark, so only `make test-all` can type-check them.
HEAVY_SOURCES := 'src/opinor/(neural/train/|integrations/spark\.py)'

# Many tests start an interpreter, and each would otherwise compile every module that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all quick-checks type-checks heavy-tests

demo: .venv/has-opinor
	@$(BIN)/opinor extract examples/harbour-toll.txt

# Needs no PyTorch, Spark or browser. tests/conftest.py defines the tiers.
test: quick-checks
	$(BIN)/mypy --exclude $(HEAVY_SOURCES) --follow-imports silent --cache-dir .mypy_cache/quick

# The quick tier runs before the heavy dependencies are installed, which checks that it needs none of them.
test-all: quick-checks
	$(MAKE) .venv/has-dev
	$(MAKE) --jobs 2 type-checks heavy-tests

type-checks:
	$(BIN)/mypy

heavy-tests:
	$(PYTEST) --tier heavy

quick-checks: .venv/has-test .venv/has-parser
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(PYTEST) --tier quick

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-opinor: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/has-test .venv/has-dev: .venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[$*]'
	@touch $@

# spaCy's model is not on PyPI. conda-forge has it, for machines that cannot reach spaCy's own download.
.venv/has-parser: | .venv/has-test
	if command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --prefix "$(CURDIR)/.venv/parser" --channel conda-forge --no-deps \
			'spacy-model-en_core_web_sm=3.8' && \
		cp -R .venv/parser/en_core_web_sm* "$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"; \
	else \
		$(BIN)/python -m spacy download en_core_web_sm; \
	fi
	@touch $@
