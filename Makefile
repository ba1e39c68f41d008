# CMake does the building. This file sets up .venv and names the common jobs.
PYTHON ?= python3
PREFIX ?= /usr/local
MODEL ?= examples/tiny_transformer.pte
WERROR ?= OFF
FUZZ_SECONDS ?= 600

export PATH := $(CURDIR)/.venv/bin:$(PATH)
PIP := .venv/bin/python -m pip install --quiet
PYTEST := .venv/bin/python -m pytest
CMAKE := .venv/bin/cmake
CONFIGURE := $(CMAKE) -S . -G Ninja --log-level=WARNING -DETFAST_DEVELOPER=ON -DETFAST_WERROR=$(WERROR)
SDK = $$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')/executorch

.PHONY: build demo install test test-sanitize test-verifier test-cross test-browser test-package \
        fuzz size bench lint format clean
.NOTPARALLEL:

build: .venv/build.ready
	@$(CONFIGURE) -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DETFAST_EXECUTORCH_DIR="$(SDK)" >/dev/null
	@$(CMAKE) --build build

demo: build
	build/etfast run "$(MODEL)" --compare --runs 200 -o build/demo.etdp

install: build
	$(CMAKE) --install build --prefix "$(PREFIX)"

test: build .venv/test.ready
	$(CMAKE) --build build --target test_programs
	build/c_tests
	build/adapter_tests
	$(PYTEST) tests/python

test-sanitize: .venv/build.ready
	$(CONFIGURE) -B build/asan -DCMAKE_BUILD_TYPE=Debug \
	  -DCMAKE_C_FLAGS='-O1 -fsanitize=address,undefined -fno-sanitize-recover=all'
	$(CMAKE) --build build/asan --target c_tests
	build/asan/c_tests
	$(CONFIGURE) -B build/tsan -DCMAKE_BUILD_TYPE=Debug -DETFAST_EXECUTORCH_DIR="$(SDK)" \
	  -DCMAKE_C_FLAGS='-O1 -fsanitize=thread' -DCMAKE_CXX_FLAGS='-O1 -fsanitize=thread'
	$(CMAKE) --build build/tsan --target c_tests adapter_tests
	build/tsan/c_tests thread
	build/tsan/adapter_tests thread

# These three need Debian packages, which .ci/run lists.
test-verifier test-cross test-browser: test-%: build .venv/test.ready
	$(CMAKE) --build build --target test_programs
	$(PYTEST) tests/$*

test-package: .venv/test.ready
	$(PYTEST) tests/package

fuzz: build
	CC=clang $(CONFIGURE) -B build/fuzz -DCMAKE_BUILD_TYPE=Debug -DETFAST_FUZZ=ON \
	  -DCMAKE_C_FLAGS='-O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	$(CMAKE) --build build/fuzz --target fuzzers
	tests/fuzz/run.sh build/fuzz $(FUZZ_SECONDS)

size:
	@$(MAKE) --no-print-directory -s -C examples/cortex-m size

bench: build .venv/bench.ready
	$(CMAKE) --build build --target bench_programs
	.venv/bin/python -m bench $(BENCH)

C_FILES = $$(git ls-files -co --exclude-standard '*.c' '*.h' '*.cpp' '*.hpp')

lint: build .venv/test.ready .venv/lint.ready
	.venv/bin/clang-format --dry-run --Werror $(C_FILES)
	.venv/bin/ruff format --check .
	.venv/bin/ruff check .
	.venv/bin/mypy
	.venv/bin/python .ci/tidy.py

format: .venv/lint.ready
	.venv/bin/clang-format -i $(C_FILES)
	.venv/bin/ruff format .

clean:
	rm -rf build

.venv/build.ready: requirements/build.txt
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	$(PIP) --no-deps -r $<
	@touch $@

.venv/%.ready: requirements/%.txt .venv/build.ready
	$(PIP) -r $<
	@touch $@
