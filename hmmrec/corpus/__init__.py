"""Utterances, the files that list them, and their images."""
