PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --constraint constraints.txt
BIOME_VERSION := 2.6.12
GENERATORS := .venv/generators
BIOME := .venv/biome-$(BIOME_VERSION)/node_modules/.bin/biome

# The tests start many processes, and each would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run install install-all test test-all lint generators

run: install
	@$(BIN)/labelplan serve $(ARGS)

install: .venv/installed
install-all: .venv/installed-all

test: MARKS := not slow
test-all: generators
# One thread a process, since the tests run side by side. Many wait on a server, so three suit two cores.
test test-all: .venv/installed-test
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 $(BIN)/python -m pytest \
		--numprocesses=3 --dist=loadfile --no-loadscope-reorder -m '$(MARKS)' $(ARGS)

lint: .venv/installed-test $(BIOME)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIOME) check --error-on-warnings

$(BIOME): | $(BIN)/python
	npm install --loglevel=error --no-save --no-audit --no-fund --prefix .venv/biome-$(BIOME_VERSION) @biomejs/biome@$(BIOME_VERSION)

# What tests/generated makes clients with.
generators: $(GENERATORS)/installed
$(GENERATORS)/installed: tests/generated/requirements.txt tests/generated/package.json | $(BIN)/python
	$(BIN)/python -m venv --clear --without-pip $(GENERATORS)
	$(BIN)/python -m pip --python $(GENERATORS)/bin/python install --quiet --no-compile --requirement $<
	cp tests/generated/package.json $(GENERATORS)
	npm install --loglevel=error --no-audit --no-fund --ignore-scripts --prefix $(GENERATORS)
	@touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "labelplan needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv --clear .venv || { rm -rf .venv; exit 1; }

.venv/installed: EXTRAS :=
.venv/installed-test: EXTRAS := [test,lint]
.venv/installed-all: EXTRAS := [neural,umap,test,lint,benchmarks]
.venv/installed .venv/installed-test .venv/installed-all: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv; the first time takes a few minutes."
	@$(INSTALL) --editable '.$(EXTRAS)'
	@touch $@ .venv/installed
