"""The benchmark: `python -m bench`. docs/performance.md describes its method."""
