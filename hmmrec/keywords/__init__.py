"""Keyword search in a collection that was read once."""
