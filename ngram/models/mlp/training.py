"""From text to a trained, stored MLP."""

from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np

from ngram.arrays import Floats, Ints
from ngram.errors import NgramError
from ngram.models.base import Model, contexts_of
from ngram.models.dense.room import check_room
from ngram.models.inputs import Paths, Texts, read_corpus
from ngram.models.loading import save_model
from ngram.models.mlp.classes import Classes
from ngram.models.mlp.descent import Descent
from ngram.models.mlp.model import MlpModel
from ngram.models.mlp.network import Network
from ngram.models.mlp.recipe import Recipe
from ngram.models.mlp.splits import Splits, split_paragraphs
from ngram.models.views.library_ids import public
from ngram.places import PathLike
from ngram.progress import note, stage
from ngram.storage.output import claim
from ngram.text.tokenization.tokenizer import Tokenizer

SWEEP_STEPS = 1000
SWEEP_EXPONENTS = {"sgd": (-3, 1), "adam": (-4, 0)}  # far enough to see the loss turn up
SWEEP_WINDOW = 100  # losses averaged, since one minibatch's is mostly noise
MOST_MEASURED = 1 << 19  # examples of a split that its loss is measured on


class Sweep(NamedTuple):
    """The loss at each step of a short run whose learning rate rises, and the rate to use."""

    rates: Floats
    losses: Floats
    best: float


@dataclass(frozen=True)
class Training:
    """A trained model, each minibatch's loss, and each split's loss in nats an example."""

    model: MlpModel
    splits: Splits
    curve: Floats
    losses: dict[str, float]
    sweep: Sweep | None


def train_mlp(
    paths: Paths = (),
    output: PathLike | None = None,
    *,
    texts: Texts = None,
    recipe: Recipe | None = None,
    sweep: bool = False,
    tokenizer: Tokenizer | PathLike = "bpe",
    vocab: int = 20_000,
    encoding: str | None = None,
    paragraphs: str = "auto",
    force: bool = False,
) -> Training:
    """Train on 80% of the paragraphs, measure on two tenths, and store the model.

    With `sweep`, a short trial first finds a learning rate, unless the recipe has one.
    """
    recipe = recipe or Recipe()
    with claim(output, force):  # refuse a bad output now, not after the training
        chosen, tokens = read_corpus(
            paths,
            texts=texts,
            tokenizer=tokenizer,
            vocab=vocab,
            encoding=encoding,
            paragraphs=paragraphs,
        )
        splits = split_paragraphs(tokens)
        del tokens
        swept = sweep_rates(chosen, splits.train, recipe) if sweep else None
        if swept:
            note(f"The sweep suggests a learning rate of {swept.best:.2g}.")
            recipe = replace(recipe, learning_rate=recipe.learning_rate or swept.best)
        model, curve = fit(chosen, splits.train, recipe)
        with stage("Measuring the losses"):
            losses = {name: mean_loss(model, part) for name, part in splits._asdict().items()}
    model.training["losses"] = losses
    save_model(model, output, model.arrays(), force=force)
    return Training(public(model), splits, curve, losses, swept)


def fit(tokenizer: Tokenizer, tokens: Ints, recipe: Recipe) -> tuple[MlpModel, Floats]:
    """A model of all of `tokens`, in memory, and each minibatch's loss."""
    recipe = recipe.completed(tokenizer.vocab, len(tokens))
    descent = _descent(recipe)
    rates = descent.schedule(recipe.learning_rate, recipe.steps)
    network, curve = _run(tokenizer.vocab, tokens, recipe, rates)
    # A sound run starts at the unigram model's loss, which is below that of guessing.
    late = curve[-SWEEP_WINDOW:].mean()
    if not (late < 2 * np.log(tokenizer.vocab + 1) and np.isfinite(network.parameters).all()):
        raise NgramError(f"training diverged: give a --learning-rate under {rates.max():.2g}")
    return MlpModel(tokenizer, network, {"tokens": len(tokens), **asdict(recipe)}), curve


def sweep_rates(tokenizer: Tokenizer, tokens: Ints, recipe: Recipe) -> Sweep:
    """Agrawal's experiment: a thousand steps at rates that rise by a constant factor.

    The loss bottoms out only once the rate is too high to keep, so the best is a third of that.
    """
    rates = np.logspace(*SWEEP_EXPONENTS[recipe.optimizer], SWEEP_STEPS)
    losses = _run(tokenizer.vocab, tokens, recipe.completed(tokenizer.vocab, len(tokens)), rates)[1]
    means = np.convolve(losses, np.ones(SWEEP_WINDOW), "valid")
    lowest = int(np.argmin(np.nan_to_num(means, nan=np.inf))) + SWEEP_WINDOW // 2
    return Sweep(rates, losses, float(rates[lowest]) / 3)


def mean_loss(model: Model, tokens: Ints) -> float:
    """Nats a token, on evenly spaced examples if there are very many."""
    every = slice(None, None, -(-len(tokens) // MOST_MEASURED))
    log_probs = model.log_probs(contexts_of(tokens, model.order)[every], tokens[every])
    return -float(log_probs.mean(dtype=np.float64))


def _descent(recipe: Recipe) -> Descent:
    return Descent(recipe.optimizer, recipe.batch, recipe.weight_decay or 0, recipe.dropout or 0)


def _run(vocab: int, tokens: Ints, recipe: Recipe, rates: Floats) -> tuple[Network, Floats]:
    if tokens.max() >= vocab:
        raise NgramError("the text has characters that this tokenizer lacks: train a new one")
    counts, rng = np.zeros(vocab, np.int64), np.random.default_rng(recipe.seed)
    np.add.at(counts, tokens, 1)  # bincount would first widen every token to 64 bits
    network = Network(
        Classes.of_text(tokens, counts), recipe.order, recipe.embedding, recipe.hidden
    )
    widths = recipe.order * recipe.embedding + recipe.hidden + network.classes.head_size
    # The parameters, their gradient and Adam's two averages; and about four copies of each layer.
    needed = 16 * (network.size + recipe.batch * widths)
    check_room(needed, f"training an MLP of {network.size:,} parameters")
    network.initialise(counts, rng)
    return network, _descent(recipe).run(network, tokens, rates, rng)
