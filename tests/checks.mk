# The Makefile's checks that need a build of their own. Each is a preset in CMakePresets.json,
# but for test-avx512, which only needs an emulator.

FUZZ_SECONDS ?= 600
FUZZERS ?= $(basename $(notdir $(wildcard tests/fuzz/*_fuzzer.cc)))
FETCHED_HIGHWAY := build-highway/headers
NEW_HIGHWAY ?= $(FETCHED_HIGHWAY)

PRESETS := asan tsan arm highway
CHECK_BUILDS := $(PRESETS:%=build-%) build-avx512

compile-asan compile-tsan: TOOLS := clang-19 libclang-rt-19-dev llvm-19
compile-arm: TOOLS := g++-aarch64-linux-gnu qemu-user googletest
compile-highway: TOOLS := clang-19
compile-highway: PRESET_ARGS := -DHIGHWAY_INCLUDE_DIR="$(abspath $(NEW_HIGHWAY))"
compile-highway: $(filter $(FETCHED_HIGHWAY),$(NEW_HIGHWAY))

.PHONY: sanitize fuzz test-avx512 $(PRESETS:%=compile-%) $(PRESETS:%=test-%)

sanitize: test-asan test-tsan

# It goes on from the inputs that earlier runs found, and leaves one that fails in the same folder.
fuzz: compile-asan
	cd build-asan/tests/fuzz && for fuzzer in $(FUZZERS); do \
		mkdir -p corpus/$$fuzzer && \
		./$$fuzzer corpus/$$fuzzer -max_total_time=$(FUZZ_SECONDS) -len_control=0 -max_len=1024 \
			-timeout=60 -print_final_stats=1 || exit; \
	done

# The emulator is about 50 times slower than a CPU, so it takes the tests that meet the most kernels.
AVX512_TESTS ?= On/*avx512*:Methods.*avx512*:Ties.*avx512*:*Property.*:ResizeWith*:ByteFilter.*:*Preprocess*-*/avx2:*/plain

test-avx512: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target halfpixel_tests
	RC_PARAMS="seed=1 max_success=60" tools/on_avx512.sh build-avx512 $(BUILD)/tests/halfpixel_tests \
		--gtest_filter='$(AVX512_TESTS)'

$(PRESETS:%=test-%): test-%: compile-%
	ctest --preset $* --parallel $(JOBS)

$(PRESETS:%=compile-%): compile-%: packages
	@tools/install_packages.sh $(TOOLS)
	cmake --preset $* --log-level=WARNING $(PRESET_ARGS) $(CMAKE_ARGS)
	cmake --build build-$* --parallel $(JOBS)

$(FETCHED_HIGHWAY): | $(VENV)/group-conda
	"$(BIN)/python" tools/highway_headers.py $@
