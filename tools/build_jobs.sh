#!/bin/sh
# Prints how many compilers to run at once: one per CPU, as long as each can have 1.5 GiB.
set -eu

jobs=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
machine=$(awk '/^MemAvailable:/ { printf "%.0f", $2 * 1024 }' /proc/meminfo 2>/dev/null || true)
container=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true)

for bytes in $machine $container; do
  [ "$bytes" != max ] || continue
  fit=$((bytes / (1536 * 1024 * 1024)))
  [ "$fit" -ge "$jobs" ] || jobs=$fit
done
echo $((jobs > 0 ? jobs : 1))
