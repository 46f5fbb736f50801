"""The tokens that a language model predicts, and their spellings."""
