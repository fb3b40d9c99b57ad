#!/bin/sh
# Usage: test_gpu.sh BUILD PYTHON. Runs the tests that need a GPU, and fails if there is none.
set -eu

tests=$1/tests/cuda/halfpixel_cuda_tests
python=$2
export HALFPIXEL_REQUIRE_GPU=1

"$tests" --gtest_filter='*/gpu' --gtest_fail_fast
"$python" -m pytest tests/python/test_cuda.py tests/python/test_docs.py -k cuda

# The toolkit's own if it has one, or else that of NVIDIA's Python package.
packages=$("$python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
sanitizer=$(command -v compute-sanitizer || ls "$packages"/nvidia/*/compute-sanitizer/compute-sanitizer)

"$sanitizer" --error-exitcode 1 --tool memcheck "$tests" --gtest_filter='*/gpu'
# These are slower, and one test reaches all the code that uses shared memory.
for tool in racecheck synccheck initcheck; do
  "$sanitizer" --error-exitcode 1 --tool $tool "$tests" --gtest_filter='*.EachKernelOn*/gpu'
done
