"""The profiles against the real packages. `python -m peers --help` lists single mismatches."""
