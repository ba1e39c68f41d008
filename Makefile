# CMake does the building. This file sets up .venv and names the common jobs.
PYTHON ?= python3
PREFIX ?= /usr/local
MODEL ?= examples/tiny_transformer.pte
WERROR ?= OFF
FUZZ_SECONDS ?= 600

include requirements/executorch.mk
ETFAST_EXECUTORCH_DIR ?= $(CURDIR)/.venv/sdk/$(EXECUTORCH_NEWEST)/executorch

export PATH := $(CURDIR)/.venv/bin:$(PATH)
PIP := .venv/bin/python -m pip install --quiet
PYTEST := .venv/bin/python -m pytest
ON_TWO_CORES := --numprocesses 2 --dist loadfile
CMAKE := .venv/bin/cmake
CONFIGURE := $(CMAKE) -S . -G Ninja --log-level=WARNING -DETFAST_DEVELOPER=ON -DETFAST_WERROR=$(WERROR)
SDK = $(ETFAST_EXECUTORCH_DIR)
ALL_SDKS := $(patsubst %,.venv/sdk/%.ready,$(EXECUTORCH_RUNS) $(EXECUTORCH_COMPILES))

.PHONY: build bundle wheel test-devices test-qnn demo install test test-sanitize test-verifier test-cross test-browser test-package \
        test-programs cross-tools other-tools fuzz docs size bench lint format clean
.NOTPARALLEL:

build: .venv/build.ready $(if $(filter file,$(origin ETFAST_EXECUTORCH_DIR)),.venv/sdk/$(EXECUTORCH_NEWEST).ready)
	@$(CONFIGURE) -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DETFAST_EXECUTORCH_DIR="$(SDK)" >/dev/null
	@$(CMAKE) --build build

demo: build
	build/etfast run "$(MODEL)" --compare --runs 200 -o build/demo.etdp

# The runner for --device: for AArch64, which needs g++-aarch64-linux-gnu, and for this machine.
bundle: build .venv/sdk/aarch64.ready
	$(CMAKE) --build build --target bundle
	$(CONFIGURE) -B build/aarch64 -DCMAKE_SYSTEM_NAME=Linux -DETFAST_BUNDLE_FOLDER="$(CURDIR)/build" \
	  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
	  -DETFAST_EXECUTORCH_DIR="$(CURDIR)/.venv/sdk/aarch64/executorch" >/dev/null
	$(CMAKE) --build build/aarch64 --target bundle

# A manylinux wheel in dist/, which carries ExecuTorch's libraries, and any bundle in build/.
wheel: .venv/wheel.ready
	rm -rf build/wheel
	.venv/bin/python -m pip wheel --quiet --no-deps --wheel-dir build/wheel .
	.venv/bin/auditwheel repair --wheel-dir dist build/wheel/*.whl

install: build
	$(CMAKE) --install build --prefix "$(PREFIX)"

test-programs: build .venv/test.ready $(ALL_SDKS)
	$(CMAKE) --build build --target test_programs

test: test-programs
	build/c_tests
	build/store_order_tests
	build/adapter_tests
	$(PYTEST) $(ON_TWO_CORES) tests/python

ASAN := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
COMMAND_TESTS := $(patsubst %,tests/python/test_%.py,commands input_forms kernels outputs processes report runner stand_in stored tensors)

# The programs that `etfast record` starts have no sanitizer, so they get the plain libraries.
test-sanitize: test-programs
	$(CONFIGURE) -B build/asan -DCMAKE_BUILD_TYPE=Debug -DETFAST_EXECUTORCH_DIR="$(SDK)" \
	  -DCMAKE_C_FLAGS='$(ASAN)' -DCMAKE_CXX_FLAGS='$(ASAN)'
	$(CMAKE) --build build/asan --target c_tests etfast_cli etfast_run
	build/asan/c_tests
	ln -sf ../libetfast_preload.so ../libetfast_etdump.so build/asan
	ETFAST_TEST_COMMAND="$(CURDIR)/build/asan/etfast" ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 \
	  $(PYTEST) $(ON_TWO_CORES) $(COMMAND_TESTS)
	$(CONFIGURE) -B build/tsan -DCMAKE_BUILD_TYPE=Debug -DETFAST_EXECUTORCH_DIR="$(SDK)" \
	  -DCMAKE_C_FLAGS='-O1 -fsanitize=thread' -DCMAKE_CXX_FLAGS='-O1 -fsanitize=thread'
	$(CMAKE) --build build/tsan --target thread_tests adapter_tests
	for round in $$(seq 20); do build/tsan/thread_tests || exit; done
	build/tsan/adapter_tests thread

# These three need Debian packages, which .ci/run lists.
cross-tools: .venv/cross.ready .venv/sdk/aarch64.ready .venv/sdk/macos.ready
test-cross: cross-tools
test-browser: .venv/browser.ready
test-verifier test-cross test-browser: test-%: test-programs
	$(PYTEST) tests/$*

test-devices: test-programs bundle .venv/devices.ready .venv/devices/bin/busybox
	$(PYTEST) tests/devices

.venv/devices/bin/busybox:
	tests/devices/fetch_tools.sh .venv/devices

# Not in CI, since Qualcomm's simulator has its own licence.
test-qnn: test-programs .venv/qnn.ready
	$(PYTEST) tests/qnn

other-tools: .venv/devices.ready cross-tools $(patsubst %,.venv/%.ready,lint browser package wheel)

test-package: build .venv/test.ready .venv/package.ready .venv/wheel.ready
	$(PYTEST) tests/package

fuzz: build
	CC=clang $(CONFIGURE) -B build/fuzz -DCMAKE_BUILD_TYPE=Debug -DETFAST_FUZZ=ON \
	  -DCMAKE_C_FLAGS='-O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	$(CMAKE) --build build/fuzz --target fuzzers
	tests/fuzz/run.sh build/fuzz $(FUZZ_SECONDS)

# The tables of docs/json.md come from the column tables.
docs: build
	$(CMAKE) --build build --target column_tables
	.venv/bin/python -m tests.support.json_page

size:
	@$(MAKE) --no-print-directory -s -C examples/cortex-m size

bench: build bundle .venv/bench.ready .venv/devices/bin/busybox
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
	$(PIP) -r $<
	@touch $@

.venv/test.ready .venv/bench.ready: WITH = executorch==$(EXECUTORCH_PYTHON)
.venv/test.ready .venv/bench.ready: requirements/executorch.mk
.venv/%.ready: requirements/%.txt .venv/build.ready
	$(PIP) -r $< $(WITH)
	@touch $@

# Only the wheel's C++ SDK is used, which needs no PyTorch and is the same for every Python.
FETCH_SDK = $(PIP) --upgrade --no-deps --no-compile --only-binary=:all: --python-version 3.11 --target $(basename $@)
.venv/sdk/aarch64.ready: PLATFORM = manylinux_2_28_aarch64
.venv/sdk/macos.ready: PLATFORM = macosx_14_0_arm64
.venv/sdk/aarch64.ready .venv/sdk/macos.ready: requirements/executorch.mk | .venv/build.ready
	$(FETCH_SDK) --platform $(PLATFORM) executorch==$(EXECUTORCH_NEWEST)
	@touch $@

.venv/sdk/%.ready: | .venv/build.ready
	$(FETCH_SDK) executorch==$*
	@touch $@
