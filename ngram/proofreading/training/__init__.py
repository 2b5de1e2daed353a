"""Builds the proofreader's data: the lexicon and the networks. `recipe.py` joins the steps."""
