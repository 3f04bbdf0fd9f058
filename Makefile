PYTHON ?= python3
BIN := .venv/bin
FOLDERS := app core robots tournament analysis
FILES := $(sort $(shell find $(FOLDERS) -type f ! -name '*.pyc' ! -name '*.so' ! -name '.*'))
COMPILED := $(filter %.pyx %.pxd,$(FILES))
STUBBED := $(subst /,.,$(patsubst %.pyi,trickwise/%,$(filter-out __init__.pyi,$(filter %.pyi,$(FILES:app/%=%)))))
QUICK := not (browser or cluster or compiler or long_run or processes or sandbox)
CHECKED_TESTS := tests/core tests/robots tests/app/games tests/app/learning tests/app/table/test_table.py tests/analysis/bridge tests/tournament/engine
OLDEST_RAY := $(shell sed -n 's/.*"ray>=\([0-9.]*\),.*/\1/p' pyproject.toml)
# A peer for the tests. Its engine needs none of the old packages that it pins.
SCHNAPSEN := schnapsen==0.0.5
CROSS_TARGETS := aarch64-macos aarch64-linux-gnu

.PHONY: demo install quick test oldest-ray lint cross checked bench clean FORCE

demo: install
	$(BIN)/trickwise run examples/demo.toml

install: build/installed

quick: install .venv/with-test
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder -m "$(QUICK)" $(ARGS)

# Many tests wait on other processes, so three at once suit two cores.
test: install .venv/with-test build/frames
	$(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder $(ARGS)

# The tests of Ray itself, with the oldest supported release ahead of the installed one.
oldest-ray: install .venv/with-test build/ray-$(OLDEST_RAY)
	PYTHONPATH=$(CURDIR)/build/ray-$(OLDEST_RAY) \
		$(BIN)/pytest -n 2 $(or $(ARGS),tests/tournament/pools)

# For the notebooks' tests alone, since DuckDB imports these wherever it finds them.
build/frames: | $(BIN)/pip
	$(BIN)/pip install --quiet --no-deps --target $@.partial pandas polars polars-runtime-32
	mv $@.partial $@

build/ray-%: | $(BIN)/pip
	$(BIN)/pip install --quiet --no-deps --target $@.partial ray==$*
	mv $@.partial $@

# Compiles and links every extension with Zig's clang, against this machine's Python headers.
cross: $(CROSS_TARGETS:%=cross-%)

cross-%: .venv/with-cross FORCE
	export CC="$(CURDIR)/$(BIN)/python -m ziglang cc -target $*"; \
	LDSHARED="$$CC -shared $(if $(findstring macos,$*),-undefined dynamic_lookup)" \
	CFLAGS="-DNDEBUG" SETUPTOOLS_EXT_SUFFIX=.so \
		$(BIN)/python setup.py --quiet build_ext --build-lib build/$* --build-temp build/$*/objects

lint: install .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@PATH="$(CURDIR)/$(BIN):$$PATH" cython-lint $(COMPILED) $(wildcard examples/*.pyx benchmarks/*.pyx)
	$(BIN)/mypy -p trickwise
	@$(BIN)/stubtest --concise --ignore-missing-stub --ignore-positional-only --ignore-disjoint-bases \
		--allowlist .ci/stub_exceptions.txt $(STUBBED)
	$(BIN)/python .ci/check_imports.py

# A second build, from a copy, with Cython's bounds checks and AddressSanitizer. It needs GCC.
# The sanitizer cannot start in a sandbox, and is too slow for the example that trains by the clock.
checked: install .venv/with-test
	rm -rf build/checked && mkdir -p build/checked/source
	cp -R $(FOLDERS) pyproject.toml setup.py README.md build/checked/source
	find build/checked/source -name '*.so' -delete
	TRICKWISE_CHECKED=1 $(BIN)/pip install --quiet --no-deps --no-build-isolation \
		--target build/checked/site build/checked/source
	PYTHONPATH=$(CURDIR)/build/checked/site PYTHONMALLOC=malloc \
		ASAN_OPTIONS=detect_leaks=0:handle_segv=0:quarantine_size_mb=16:allocator_may_return_null=1 \
		LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
		$(BIN)/pytest -m "not sandbox" -k "not learns_something" $(or $(ARGS),$(CHECKED_TESTS))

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
	@echo "Installing Trickwise into .venv, which takes about a minute."
	$(BIN)/pip install --quiet --editable .
	@$(BIN)/python -m compileall -q build/__editable__*
	@touch $@

# Naming the extra to pip would compile the project again.
.venv/with-%: $(BIN)/pip pyproject.toml
	@$(BIN)/python -c 'import tomllib; project = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
	print(*project["optional-dependencies"]["$*"], sep="\n")' > $@.txt
	$(BIN)/pip install --quiet --requirement $@.txt
	$(if $(filter test,$*),$(BIN)/pip install --quiet --no-deps $(SCHNAPSEN))
	@touch $@
