PYTHON ?= python3
INSTALL = -m pip install --quiet --constraint requirements/constraints.txt

.PHONY: quickstart test lint test-pinned test-system notebooks docs benchmarks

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
	.ci/loopback .venv-pinned/bin/pytest -m "not system" \
		tests/env/test_pettingzoo.py tests/env/test_batch.py tests/integrations/test_gymnasium.py \
		tests/integrations/test_pinned_libraries.py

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

.venv-peers/.installed: requirements/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python $(INSTALL) -r $<
	touch $@
