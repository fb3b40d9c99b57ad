"""Finds the nodes of a model that will change from one runtime to the next."""
