"""A text's tokens with the book's statistics and the model: all that the later steps read."""

from functools import cached_property

import numpy as np

from ngram.arrays import Bools, Floats, Ints
from ngram.models.base import Model
from ngram.proofreading.analysis.book_stats import BookStats
from ngram.proofreading.analysis.dialogue import Tags, find_tags
from ngram.proofreading.analysis.exemptions import find_exemptions
from ngram.proofreading.analysis.likelihood import Likelihood
from ngram.proofreading.analysis.tokens import Tokens, next_of
from ngram.proofreading.english.lexicon import NAME, STANDARD

NAME_LOG_COUNT = np.float32(9.5)  # that of the name which stands in for the book's own


class Context:
    """Arrays here have one element for each token."""

    def __init__(self, tokens: Tokens, stats: BookStats, model: Model | None) -> None:
        self.tokens, self.stats, self.model = tokens, stats, model
        self.vocabulary = tokens.vocabulary
        self.verbatim, self.heading, self.foreign = find_exemptions(tokens)
        self.is_name: Bools = stats.is_name(tokens.word, tokens.case)
        self.classes: Ints = stats.classes(tokens.word, tokens.case)
        self.nonstandard: Bools = tokens.is_word & (tokens.level > STANDARD) & ~self.verbatim

    @cached_property
    def likelihood(self) -> Likelihood:
        return Likelihood(self.tokens, self.stats, self.model)

    @cached_property
    def tags(self) -> Tags:
        return find_tags(self.tokens)

    @cached_property
    def next_closer(self) -> Ints:
        """For each token, the next closing quotation mark or paragraph end."""
        return next_of(self.tokens.closes | self.tokens.is_end)

    @cached_property
    def prose(self) -> Bools:
        """Tokens in running English prose."""
        return ~(self.verbatim | self.heading)

    @cached_property
    def log_frequency(self) -> Floats:
        return self.log_frequency_of(self.tokens.word, self.classes)

    def log_frequency_of(self, words: Ints, classes: Ints) -> Floats:
        """The log probability of each word with no context, a name counting as a common one."""
        lexicon = self.vocabulary.lexicon
        counts = self.vocabulary.entries["log_count"][words]
        counts = np.where(classes == NAME, np.maximum(counts, NAME_LOG_COUNT), counts)
        frequency: Floats = counts - np.float32(lexicon.log_total)
        return frequency
