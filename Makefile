PYTHON ?= python3
BIN := .venv/bin
ANVIL_VERSION := 1.7.1
ANVIL := .tools/anvil-$(ANVIL_VERSION)
CLIENTS := .tools/clients/.installed
CLIENT_PACKAGES := @modelcontextprotocol/sdk@1.32.3 @x402/fetch@2.29.0 @x402/evm@2.29.0 viem@2.58.13

.PHONY: models demo serve test lint bench evaluate

models: .venv/.runtime
	$(BIN)/secondsource models

# Without models the product still runs, so a failed download does not stop these two.
demo: .venv/.runtime
	-$(BIN)/secondsource models
	$(BIN)/secondsource demo $(ARGS)

serve: .venv/.runtime
	-$(BIN)/secondsource models
	$(BIN)/secondsource serve $(ARGS)

test: .venv/.dev $(ANVIL) $(CLIENTS)
	$(BIN)/secondsource models
	$(BIN)/pytest -n 3 --dist worksteal $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev $(ANVIL)
	$(BIN)/python -m tests.bench $(ARGS)

evaluate: .venv/.dev
	$(BIN)/python -m tests.evaluation $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	@touch $@ .venv/.runtime

# The binary is linked directly, because npm's launcher would outlive a kill.
$(ANVIL):
	npm install --silent --no-save --no-package-lock --ignore-scripts --prefix .tools @foundry-rs/anvil@$(ANVIL_VERSION)
	cd .tools && ln -sf node_modules/@foundry-rs/anvil-*/bin/anvil $(notdir $@)
	@$@ --version >/dev/null

# In a folder of their own, because npm removes whatever an install does not name.
$(CLIENTS): Makefile
	npm install --silent --no-save --no-package-lock --ignore-scripts --prefix $(@D) $(CLIENT_PACKAGES)
	@touch $@
