PYTHON ?= python3
BIN := .venv/bin
FOLDERS := app core robots tournament analysis
FILES := $(sort $(shell find $(FOLDERS) -type f ! -name '*.pyc' ! -name '*.so' ! -name '.*'))
COMPILED := $(filter %.pyx %.pxd,$(FILES))

.PHONY: demo install test lint bench clean FORCE

demo: install
	$(BIN)/trickwise run examples/demo.toml

install: build/installed

test: install .venv/with-test
	$(BIN)/pytest $(ARGS)

lint: install .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $(COMPILED) $(wildcard examples/*.pyx)
	$(BIN)/mypy -p trickwise
	$(BIN)/lint-imports --no-cache

bench: install .venv/with-test
	$(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf .venv build dist *.egg-info

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# The install is a tree of links in build/, so a new file needs a new install, as a Cython one does.
build/files: FORCE
	@mkdir -p build
	@echo $(FILES) | cmp -s - $@ || echo $(FILES) > $@

build/installed: $(BIN)/pip build/files pyproject.toml setup.py $(COMPILED)
	@echo "Installing Trickwise into .venv, which takes a minute or two."
	$(BIN)/pip install --quiet --editable .
	@touch $@

# Naming the extra to pip would compile the project again.
.venv/with-%: $(BIN)/pip pyproject.toml
	$(BIN)/python -c 'import tomllib; project = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
	print(*project["optional-dependencies"]["$*"], sep="\n")' > $@.txt
	$(BIN)/pip install --quiet --requirement $@.txt
	@touch $@
