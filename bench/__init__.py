"""The benchmark: `python -m bench`. docs/results/performance.md describes its method."""
