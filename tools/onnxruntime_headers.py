"""Copies ONNX Runtime's API headers from conda-forge's onnxruntime-cpp into a new folder."""

from conda_headers import run_command

# The first release with a kernel registry. A plugin loads into its headers' release and later ones.
PACKAGE = "onnxruntime-cpp ==1.24.2 *_cpu"

if __name__ == "__main__":
    run_command(
        PACKAGE,
        "include/onnxruntime/core/session",
        "If you have ONNX Runtime's headers, run: make plugin ONNXRUNTIME_INCLUDE_DIR=FOLDER",
    )
