"""From a line image to a sequence of feature vectors, and back to pixels."""
