"""Topology, state tying and alignment."""
