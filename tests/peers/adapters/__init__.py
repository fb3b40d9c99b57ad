"""A module for each package, with run(call), which gives its outputs or raises Unsupported."""
