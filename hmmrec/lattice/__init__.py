"""Lattices of units and of words, and what is computed from them."""
