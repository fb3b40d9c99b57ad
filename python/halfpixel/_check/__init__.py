"""Runs cases through runtimes, each in child processes, and groups what differs by cause."""
