"""A whole model, in memory and in its folder."""
