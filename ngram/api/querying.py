"""Asking a model about text: scores, tokens, predictions and samples."""

from collections.abc import Iterable, Iterator

from ngram.arrays import Ints
from ngram.budget import Budget
from ngram.errors import NgramError
from ngram.models import predicting, sampling, scoring
from ngram.models.base import Model
from ngram.models.inputs import Paths, Texts, as_texts, text_sources
from ngram.models.loading import ModelLike, as_model
from ngram.models.predicting import Prediction
from ngram.models.scoring import LineScores, Score
from ngram.models.sparse.model import SparseModel
from ngram.progress import stage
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
) -> Score:
    """The perplexity and bits per byte of files and folders, or of `texts`."""
    model = as_model(model)
    stream = _stream(paths, texts, model, ReadOptions(encoding, paragraphs), "Scoring")
    return scoring.score_stream(model, stream)


def score_batch(lines: Iterable[str], model: ModelLike = None) -> LineScores:
    """The score of each string, and of each of its tokens."""
    given = list(as_texts(lines))
    for line in given:
        check_text(line)
    return scoring.score_batch(as_model(model), [line.removesuffix("\n") for line in given])


def score_lines(
    paths: Paths, model: ModelLike = None, *, encoding: str | None = None
) -> Iterator[tuple[list[str], LineScores]]:
    """Every line of the files, blank ones too, with its scores, in batches as they arrive."""
    model = as_model(model)
    with stage("Scoring") as progress:
        for source in text_sources(paths, None, ReadOptions())[0]:
            progress.detail = source.name
            for lines in read_lines(source, ReadOptions(encoding, ready=model.tokenizer.ready)):
                yield lines, scoring.score_batch(model, lines)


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
    return search(model, sampling.prompt_tokens(model, prompt), top)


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
    start = sampling.prompt_tokens(model, prompt)
    with stage("Sampling", paragraphs) as progress:
        for tokens in sampling.sample_tokens(model, paragraphs, seed, start, shaping, max_tokens):
            lines = model.tokenizer.decode(tokens).split("\n")
            progress.advance(len(lines))
            yield from lines


def _stream(
    paths: Paths, texts: Texts, model: Model, reading: ReadOptions, doing: str
) -> Iterator[Tokens]:
    sources, reading = text_sources(paths, texts, reading)
    budget = model.budget if isinstance(model, SparseModel) else Budget.of()
    return token_stream(sources, model.tokenizer, reading, min(budget.threads, 4), doing)
