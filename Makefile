PYTHON ?= python3
# The newest that PettingZoo installs on.
NEWEST_PYTHON ?= python3.14
INSTALL = -m pip install --quiet --no-compile --constraint requirements/constraints.txt
# Installs leave the bytecode to first use. Without it, every process would compile torch again.
unexport PYTHONDONTWRITEBYTECODE

BASE_TESTS = $(addprefix tests/, env/test_batch.py env/test_bad_input.py env/test_foreign_arrays.py \
	env/test_pettingzoo.py env/test_rendering.py integrations/test_gymnasium.py \
	integrations/test_gymnasium_vector.py)
EXTRAS_TESTS = $(addprefix tests/, experiments/test_config.py experiments/test_cli.py \
	experiments/test_plots.py \
	experiments/test_datasets.py agents/test_language_models.py play/test_play_guards.py \
	play/test_fitting.py integrations/test_sb3_vec_env.py \
	experiments/test_benchmark.py::test_a_report_is_never_overwritten)

.PHONY: quickstart test lint test-pinned test-system test-oldest test-newest notebooks docs benchmarks

quickstart: .venv/.train
	.venv/bin/themind train quickstart

test: .venv/.dev
	.venv/bin/pytest --numprocesses 2 --dist worksteal

lint: .venv/.dev
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy

# Linux only: Ray is kept off the network in a namespace of its own.
test-pinned: .venv-pinned/.installed
	.ci/loopback .venv-pinned/bin/pytest -m pinned tests/integrations/test_pinned_libraries.py

# Every dependency at the minimum that pyproject.toml declares, under tests that reach each one.
test-oldest: .venv-oldest/.installed
	.venv-oldest/bin/pytest $(BASE_TESTS) $(EXTRAS_TESTS)

test-newest: .venv-newest/.installed
	.venv-newest/bin/pytest $(BASE_TESTS)
	.venv-newest/bin/themind eval expert --games 100

test-system: .venv/.dev
	.venv/bin/pytest -m system

notebooks: .venv/.dev
	PATH="$(CURDIR)/.venv/bin:$$PATH" jupyter execute --inplace notebooks/*.ipynb

docs: .venv/.dev
	.venv/bin/python docs/generate.py

benchmarks: .venv/.dev .venv-peers/.installed
	.venv/bin/python benchmarks/run.py --peers .venv-peers/bin/python

.venv/.train .venv/.dev: .venv/.%: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python $(INSTALL) --editable ".[$*]"
	touch $@

.venv-pinned/.installed: pyproject.toml requirements/pinned.txt
	$(PYTHON) -m venv .venv-pinned
	.venv-pinned/bin/python $(INSTALL) --editable ".[train,plots,ray]" -r requirements/pinned.txt
	touch $@

.venv-oldest/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-oldest
	sed -E 's/\[\w+\]>=/>=/g' $< | grep -oE '[[:alnum:]._-]+>=[0-9.]+' | sed 's/>=/==/' >.venv-oldest/minimums.txt
	.venv-oldest/bin/python $(INSTALL) --constraint .venv-oldest/minimums.txt \
		--editable ".[sb3,plots,play,language,datasets]" hypothesis pytest
	touch $@

.venv-newest/.installed: pyproject.toml
	$(NEWEST_PYTHON) -m venv .venv-newest
	.venv-newest/bin/python $(INSTALL) --editable . hypothesis pillow pytest
	touch $@

.venv-peers/.installed: requirements/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python $(INSTALL) -r $<
	touch $@
