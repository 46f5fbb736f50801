"""Recognition and alignment with a loaded model."""
