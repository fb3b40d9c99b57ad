#!/bin/sh
# Installs those of the named Debian or Ubuntu packages that are missing.
set -eu

if ! command -v apt-get >/dev/null; then
  echo "There is no apt-get here, so these, or their equivalents, must be installed already: $*" >&2
  exit 0
fi

missing=
for package in "$@"; do
  dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null |
    grep -qx installed || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root=
if [ "$(id -u)" -ne 0 ]; then
  if ! command -v sudo >/dev/null; then
    echo "Packages are missing, and there is no sudo. As root, run: apt-get install$missing" >&2
    exit 1
  fi
  as_root=sudo
fi

echo "Installing$missing"
# One unreachable source fails the update, though the others may have all that is needed.
$as_root apt-get update -qq || echo "apt-get update failed; trying with the lists at hand" >&2
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
