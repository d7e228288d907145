# The first Python 3.11 or newer on PATH. Choose another with `make PYTHON=...`.
PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PROTOC := PATH="$(CURDIR)/$(BIN):$$PATH" python -m grpc_tools.protoc -Iproto proto/arena/v1/*.proto
generate = $(PROTOC) --python_out=$(1) --grpc_python_out=$(1) --mypy_out=quiet:$(1) --mypy_grpc_out=quiet:$(1)
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
UV_INSTALL := $(BIN)/uv pip install --quiet --system-certs --compile-bytecode
PYTEST_FLAGS := --numprocesses auto --maxprocesses 8 --dist loadfile --no-loadscope-reorder
BENCHMARKS ?= targets
# Installing the package compiles these.
NATIVE := $(wildcard arena/native/*.[ch]pp)
CPP_PROGRAMS := arena/native/library.cpp training/self_play.cpp examples/cpp/bot.cpp
CPP_WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Werror
CLANG_FORMATTED := $(NATIVE) $(wildcard training/*.cpp examples/cpp/*.[ch]pp examples/java/*.java)

.PHONY: run install test release-check test-newest test-lowest lint lint-python lint-compiled format stubs check-stubs \
	lock bench champion

run: install
	@$(BIN)/arena up $(ARGS)

# A sandboxed bot cannot write bytecode, and would compile the SDK at every start.
install: .venv/.installed
	@$(BIN)/python -m compileall -q arena worker dashboard

test: .venv/.installed-dev install
	$(BIN)/pytest $(PYTEST_FLAGS) $(ARGS)

# What a release must pass besides .ci/run: Firefox, the sanitizers, the rest of the tests on PostgreSQL, containers,
# an install without a compiler, the training command, and the lowest and newest versions.
release-check: export PATH := $(PATH):/usr/sbin:$(CURDIR)/.tools/bin
release-check: export CI := true
release-check:
	.ci/install-programs --release
	$(MAKE) test ARGS="--all -m release"
	$(MAKE) test-lowest test-newest

# On the newest Python that conda-forge has: the quick tests, and the slow ones about starting processes.
test-newest: .venv/.installed-dev
	@rm -rf .venv/newest
	@micromamba create --yes --quiet --prefix "$(CURDIR)/.venv/newest/python" --channel conda-forge python
	@$(BIN)/uv venv --quiet --python .venv/newest/python/bin/python .venv/newest/env
	@$(UV_INSTALL) --python .venv/newest/env --no-deps -r requirements/dev.txt --editable .
	@.venv/newest/env/bin/python -m compileall -q arena worker dashboard
	.venv/newest/env/bin/pytest $(PYTEST_FLAGS) $(ARGS)
	.venv/newest/env/bin/pytest $(PYTEST_FLAGS) --slow -m slow tests/hosting tests/system/test_up.py $(ARGS)

# Tournaments through the whole arena, with the lowest version of each dependency that pyproject.toml admits.
test-lowest: .venv/.installed-dev install
	@$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	@$(UV_INSTALL) --python .venv/lowest --resolution lowest-direct --editable .
	LOWEST_ARENA="$(CURDIR)/.venv/lowest/bin/arena" $(BIN)/pytest --all tests/system/lowest_versions.py $(ARGS)

lint: lint-python lint-compiled

lint-python: .venv/.installed-dev check-stubs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

lint-compiled:
	clang-format --dry-run --Werror $(CLANG_FORMATTED)
	printf '%s\n' $(CPP_PROGRAMS) | xargs -P 2 -I FILE clang-tidy --quiet FILE -- -std=c++17 2>/dev/null
	for file in $(CPP_PROGRAMS); do g++ -std=c++17 -O2 $(CPP_WARNINGS) -S -o /dev/null $$file || exit; done
	rustfmt --edition 2021 --check examples/rust/bot.rs
	@built=$$(mktemp -d) && trap 'rm -r "$$built"' EXIT && set -x && \
	MAKEFLAGS= clippy-driver --edition 2021 -D warnings --emit metadata --out-dir "$$built" examples/rust/bot.rs && \
	javac -Xlint:all -Werror -d "$$built" examples/java/*.java

format: .venv/.installed-dev
	clang-format -i $(CLANG_FORMATTED)
	rustfmt --edition 2021 examples/rust/bot.rs
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

stubs: .venv/.installed-dev
	$(call generate,.)
	cp proto/arena/v1/bot.proto examples/javascript/
	cp arena/native/abluxxen.hpp examples/cpp/

check-stubs: .venv/.installed-dev
	@fresh=$$(mktemp -d) && trap 'rm -r "$$fresh"' EXIT && $(call generate,"$$fresh") && \
	diff -r -x __init__.py -x __pycache__ "$$fresh/arena/v1" arena/v1 && \
	diff proto/arena/v1/bot.proto examples/javascript/bot.proto && \
	diff arena/native/abluxxen.hpp examples/cpp/abluxxen.hpp || \
	{ echo "A generated file does not match its source. Run: make stubs"; exit 1; }

lock: .venv/.installed-dev
	$(LOCK) -o requirements/run.txt
	$(LOCK) --group dev --extra rl -c requirements/run.txt -o requirements/dev.txt

bench: install $(if $(filter targets,$(BENCHMARKS)),.venv/.installed-dev .venv/peers/.installed)
	for name in $(BENCHMARKS); do OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.$$name || exit; done

# Trains the house bot `champion` from nothing, and replaces its weights.
champion: install
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m training $(ARGS)

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "The arena needs Python 3.11 or newer, and found none on PATH."; exit 1; }
	@$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements/run.txt $(NATIVE) | $(BIN)/pip
	@echo "Installing the arena into .venv ..."
	@$(PIP) -r requirements/run.txt
	@$(PIP) --no-deps --editable .
	@touch $@

# uv is several times quicker than pip. Users still get pip, which knows their machine's mirrors.
.venv/.installed-dev: pyproject.toml requirements/run.txt requirements/dev.txt requirements/provider.txt $(NATIVE) | $(BIN)/pip
	@echo "Installing the arena and the development tools into .venv ..."
	@$(PIP) --constraint requirements/dev.txt uv
	@$(UV_INSTALL) --python $(BIN)/python --no-deps -r requirements/dev.txt --editable . --reinstall-package abluxxen-arena
	@$(UV_INSTALL) --python $(BIN)/python --no-deps --target .venv/provider -r requirements/provider.txt
	@touch .venv/.installed $@

# The peers are no dependencies of ours. Their list is complete, and leaves out what only their other games need.
.venv/peers/.installed: requirements/peers.txt | install
	@echo "Installing the peers into .venv/peers ..."
	@$(BIN)/python -m venv .venv/peers
	@.venv/peers/bin/python -m pip install --quiet --disable-pip-version-check --no-deps -r $<
	@touch $@
