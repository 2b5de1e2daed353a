"""Builds the lexicon from SCOWL, our own word lists and a corpus."""
