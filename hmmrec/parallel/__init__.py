"""Mapping work over threads, with progress."""
