# Each target does its own set-up: system packages, a virtual environment and the build.
#
#   make test        every C++ and Python test, but those that need the heavy packages
#   make test-peers  the profiles, adapters and known faults on the real packages; several GB
#   make test-huge   tensors of more than 2^31 elements; it takes 5 GB of memory
#   make sweep       all 2^32 float32 inputs through the quantization kernels; it takes minutes
#   make demo        resize a photograph beside ONNX Runtime, then check that runtime
#   make plugin      the ONNX Runtime plugin, which the other targets then build, test and lint too
#   make dist        an sdist, and a wheel with the plugin in it
#   make test-dist   the manual's ways to install, each from scratch and outside this folder
#   make bench       the benchmarks; pass options as ARGS="..."
#   make refit       list the planner's bad picks; with ARGS=--write, refit its prices to this CPU
#   make bench-ort   whole models in ONNX Runtime, with and without the plugin
#   make cuda        the CUDA kernels, which the other targets then build and test too; it needs nvcc
#   make test-gpu    those kernels on a GPU, also under compute-sanitizer; `make bench-gpu` times them
#   make lint        formatters, linters and type checks
#   make sanitize    also fuzz, test-arm, test-avx512 and test-highway: other builds; see docs/testing.md
#   make clean       remove all that the others made in this folder

PYTHON ?= python3
JOBS ?= $(shell tools/build_jobs.sh)
CMAKE_ARGS ?=

VENV := .venv
BUILD := build
RELEASE := 90d6303
RELEASE_VENV := $(BUILD)/release-$(RELEASE)
BIN := $(CURDIR)/$(VENV)/bin
PIP := "$(BIN)/python" -m pip install --quiet --disable-pip-version-check

PACKAGES := g++ cmake ninja-build python3-dev python3-venv \
	libboost-dev libhwy-dev libgtest-dev libgmock-dev librapidcheck-dev
CXX_FILES = $(shell find include src python plugins tests examples bench -name '*.h' -o -name '*.c' \
	-o -name '*.cc' -o -name '*.cu')

# CMake builds in parallel itself, and two pips must not share one environment.
.NOTPARALLEL:
.PHONY: all test test-peers sweep demo plugin dist test-dist bench refit bench-ort lint clean
.PHONY: test-huge cuda test-gpu bench-gpu packages configure extension

all: extension

test: extension $(VENV)/group-test
	@tools/install_packages.sh pkg-config verilator
	cmake --build $(BUILD) --parallel $(JOBS)
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error
	"$(BIN)/python" -m pytest --numprocesses $(JOBS)

test-peers: extension $(VENV)/group-peers $(VENV)/group-tosa
	"$(BIN)/python" -m pytest tests/peers tests/python/test_docs.py --all-peers

test-huge: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target halfpixel_huge_tests
	$(BUILD)/tests/halfpixel_huge_tests

sweep: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target halfpixel_sweep
	$(BUILD)/tests/halfpixel_sweep

demo: extension $(VENV)/group-demo
	"$(BIN)/python" examples/demo.py

plugin: extension

# The wheel is built from the sdist, which proves that whole. auditwheel gives it its platform tag.
dist: $(VENV)/group-dist
	rm -rf dist
	"$(BIN)/pyproject-build" --config-setting cmake.define.HALFPIXEL_ONNXRUNTIME=ON
	PATH="$(BIN):$$PATH" auditwheel repair --wheel-dir dist dist/*-linux_*.whl
	rm dist/*-linux_*.whl

test-dist: dist extension $(VENV)/group-test
	"$(BIN)/python" -m pytest tests/python/test_distributions.py --distributions

bench: extension $(VENV)/bench $(RELEASE_VENV)/installed
	"$(BIN)/python" -m bench --release $(RELEASE_VENV)/bin/python $(ARGS)

refit: configure $(VENV)/group-refit
	cmake --build $(BUILD) --parallel $(JOBS) --target halfpixel_time_methods
	"$(BIN)/python" -m bench.refit $(BUILD)/tests/halfpixel_time_methods $(ARGS)

bench-ort: plugin $(VENV)/group-models
	"$(BIN)/python" -m bench.models $(ARGS)

cuda: extension

test-gpu: cuda $(VENV)/group-test $(VENV)/group-gpu
	cmake --build $(BUILD) --parallel $(JOBS) --target halfpixel_cuda_tests
	tools/test_gpu.sh $(BUILD) "$(BIN)/python"

bench-gpu: cuda $(VENV)/group-gpu
	"$(BIN)/python" -m bench.gpu $(ARGS)

lint: configure $(VENV)/group-lint
	@tools/install_packages.sh clang-format-19 clang-tidy-22
	@echo clang-format-19 && clang-format-19 --dry-run --Werror $(CXX_FILES)
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/python" tools/clang_tidy.py $(BUILD) --jobs $(JOBS)

clean:
	rm -rf $(BUILD) $(CHECK_BUILDS) $(VENV) dist python/halfpixel/*.so .hypothesis .*_cache
	find . -name __pycache__ -prune -exec rm -rf {} +

packages:
	@tools/install_packages.sh $(PACKAGES)

# One build folder serves the extension and the C++ tests, so the library is compiled once.
configure: $(VENV)/package
	cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DHALFPIXEL_PYTHON=ON -DHALFPIXEL_TESTS=ON \
		-DPython_EXECUTABLE="$(BIN)/python" $(PLUGIN_ARGS) $(CUDA_ARGS) $(CMAKE_ARGS)

extension: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target _native
	cmake --install $(BUILD) --component python --prefix python

# CMake's cache keeps these settings for later runs of the other targets.
ifneq ($(filter plugin bench-ort,$(MAKECMDGOALS)),)
PLUGIN_ARGS := -DHALFPIXEL_ONNXRUNTIME=ON \
	$(if $(ONNXRUNTIME_INCLUDE_DIR),-DONNXRUNTIME_INCLUDE_DIR="$(abspath $(ONNXRUNTIME_INCLUDE_DIR))")
configure: $(VENV)/group-plugin
endif
ifneq ($(filter cuda test-gpu bench-gpu,$(MAKECMDGOALS)),)
CUDA_ARGS := -DHALFPIXEL_CUDA=ON
endif

# The package is installed in place and without its extension, which the rule above puts there.
$(VENV)/package: pyproject.toml | packages
	$(PYTHON) -m venv $(VENV)
	$(PIP) "pip>=25.1"
	$(PIP) --group build --editable . --config-settings wheel.cmake=false
	touch $@

$(VENV)/group-%: $(VENV)/package
	$(PIP) --group $*
	touch $@

$(VENV)/group-tosa: private PIP += --no-deps

$(VENV)/bench: bench/requirements.txt $(VENV)/package
	$(PIP) --requirement $<
	touch $@

# The last release, for the benchmark to race.
$(RELEASE_VENV)/installed: | packages
	$(PYTHON) -m venv $(RELEASE_VENV)
	git archive --prefix=halfpixel/ --output=$(RELEASE_VENV)/source.tar $(RELEASE)
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(RELEASE_VENV)/bin/python -m pip install --quiet \
		--disable-pip-version-check $(RELEASE_VENV)/source.tar
	touch $@

include tests/checks.mk
