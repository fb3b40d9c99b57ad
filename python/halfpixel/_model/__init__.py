"""Whole models, which hold other operators beside ours."""
