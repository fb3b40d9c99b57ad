"""Copies the headers of the newest Highway that is supported, from conda-forge's libhwy."""

from conda_headers import run_command

PACKAGE = "libhwy ==1.4.0"

if __name__ == "__main__":
    run_command(PACKAGE, "include", "If you have Highway's headers, give make: NEW_HIGHWAY=FOLDER")
