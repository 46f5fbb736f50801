"""The training schedule and its steps."""
