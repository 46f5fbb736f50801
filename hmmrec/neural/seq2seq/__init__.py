"""A Transformer encoder-decoder from a recording to its glosses (Zhang et al. 2019)."""
