"""Follows a whole network, as a runtime or a device ran it, from its inputs to its outputs."""
