"""Readings and corpora in the forms that other tools take."""
