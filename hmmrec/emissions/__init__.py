"""Emission models: their scores, statistics and update rules."""
