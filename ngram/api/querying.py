"""Asking a model about text: scores, tokens, predictions and samples."""

from collections.abc import Iterable, Iterator

import numpy as np

from ngram.arrays import Ints
from ngram.budget import Budget
from ngram.errors import NgramError
from ngram.models import predicting, sampling, scoring
from ngram.models.base import Model, NgramModel
from ngram.models.inputs import Paths, Texts, as_texts, text_sources
from ngram.models.loading import ModelLike, as_model
from ngram.models.predicting import Prediction
from ngram.models.scoring import LineScores, Score
from ngram.progress import note, stage
from ngram.text.passages import ReadOptions, read_lines
from ngram.text.tokenization.stream import Tokens, as_lines, token_stream
from ngram.text.tokenization.tokenizer import check_text


def score(
    paths: Paths = (),
    model: ModelLike = None,
    *,
    texts: Texts = None,
    encoding: str | None = None,
    paragraphs: str = "auto",
    bos: bool = True,
    eos: bool = True,
) -> Score:
    """The perplexity and bits per byte of files and folders, or of `texts`.

    Without `bos` a paragraph's first token has no context, and without `eos` its end is not scored.
    """
    model = as_model(model)
    stream = _stream(paths, texts, model, ReadOptions(encoding, paragraphs), "Scoring")
    return scoring.score_stream(model, stream, bos, eos)


def score_batch(
    lines: Iterable[str], model: ModelLike = None, *, bos: bool = True, eos: bool = True
) -> LineScores:
    """The score of each string, and of each of its tokens."""
    given = list(as_texts(lines))
    for line in given:
        check_text(line)
    bare = [line.removesuffix("\n") for line in given]
    scores = scoring.score_batch(as_model(model), bare, bos, eos)
    scoring.note_impossible(int(np.isneginf(scores.token_log_probs).sum()))
    return scores


def score_lines(
    paths: Paths,
    model: ModelLike = None,
    *,
    encoding: str | None = None,
    bos: bool = True,
    eos: bool = True,
) -> Iterator[tuple[list[str], LineScores]]:
    """Every line of the files, blank ones too, with its scores, in batches as they arrive."""
    model, impossible = as_model(model), 0
    with stage("Scoring") as progress:
        for source in text_sources(paths, None, ReadOptions())[0]:
            progress.detail = source.name
            for lines in read_lines(source, ReadOptions(encoding, ready=model.tokenizer.ready)):
                scores = scoring.score_batch(model, lines, bos, eos)
                impossible += int(np.isneginf(scores.token_log_probs).sum())
                yield lines, scores
    scoring.note_impossible(impossible)


def tokenize(
    paths: Paths = (),
    model: ModelLike = None,
    *,
    texts: Texts = None,
    encoding: str | None = None,
    paragraphs: str = "auto",
) -> Iterator[Ints]:
    """The token ids that `count` would count, in consecutive arrays. 0 ends each paragraph."""
    for tokens in _stream(
        paths, texts, as_model(model), ReadOptions(encoding, paragraphs), "Tokenizing"
    ):
        yield tokens.ids


def tokenize_to_lines(
    paths: Paths, model: ModelLike = None, *, encoding: str | None = None, paragraphs: str = "auto"
) -> Iterator[bytes]:
    """The same tokens as UTF-8 pieces with spaces between, one paragraph a line."""
    model = as_model(model)
    for tokens in _stream(paths, None, model, ReadOptions(encoding, paragraphs), "Tokenizing"):
        yield as_lines(tokens, model.tokenizer)


def predict(
    prompt: str = "", model: ModelLike = None, *, top: int = 10, words: bool = False
) -> list[Prediction]:
    """The likeliest tokens, or whole `words`, to follow the beginning of a paragraph."""
    if top < 1:
        raise NgramError("--top must be at least 1")
    model = as_model(model)
    search = predicting.next_words if words else predicting.next_tokens
    return search(model, _prompt_tokens(model, prompt), top)


def sample(
    paragraphs: int = 5,
    model: ModelLike = None,
    *,
    seed: int = 0,
    prompt: str = "",
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float | None = None,
    max_tokens: int = 1000,
) -> Iterator[str]:
    """New paragraphs that each begin with `prompt`. The same seed gives the same text."""
    model, shaping = as_model(model), sampling.Shaping(temperature, top_k, top_p)
    start = _prompt_tokens(model, prompt)
    with stage("Sampling", paragraphs) as progress:
        for tokens in sampling.sample_tokens(model, paragraphs, seed, start, shaping, max_tokens):
            lines = model.tokenizer.decode(tokens).split("\n")
            progress.advance(len(lines))
            yield from lines


def _prompt_tokens(model: Model, prompt: str) -> Ints:
    tokens = sampling.prompt_tokens(model, prompt)
    if getattr(model, "smoothing", None) == "mle":
        context = sampling.context_after(model, tokens)
        if not model.distribution(context).any():
            pieces = " ".join(map(model.tokenizer.piece, tokens[-model.order :].tolist()))
            note(f"mle has never seen the context {pieces!r}: use --smoothing kneser-ney.")
    return tokens


def _stream(
    paths: Paths, texts: Texts, model: Model, reading: ReadOptions, doing: str
) -> Iterator[Tokens]:
    sources, reading = text_sources(paths, texts, reading)
    budget = model.budget if isinstance(model, NgramModel) else Budget.of()
    return token_stream(sources, model.tokenizer, reading, min(budget.threads, 4), doing)
