"""The segmenter's parts: the grammar of Arabic clitics, and the models that choose among a word's analyses."""
