"""One HTML page that shows how a system reads a corpus."""
