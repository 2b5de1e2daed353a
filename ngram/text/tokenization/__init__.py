"""Paragraphs to words, words to tokens, and training the dictionary that does it."""
