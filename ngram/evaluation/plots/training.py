"""Agrawal's three pictures."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from ngram.arrays import Floats
from ngram.evaluation.plots.canvas import COLOURS, picture
from ngram.models.mlp.training import SWEEP_WINDOW, Sweep, Training
from ngram.text.characters import GLUE_MARK, SPACE_MARK
from ngram.text.printable import printable
from ngram.text.tokenization.tokenizer import BOUNDARY

MOST_POINTS = 4000
MOST_TOKENS = 120  # the commonest: more would hide one another


def plot_training(trained: Training, folder: Path) -> None:
    """Write loss.png and embeddings.png, and sweep.png if there was a sweep."""
    with picture(folder / "loss.png", 7, 4) as figure:
        axes, steps = figure.subplots(), np.arange(len(trained.curve))
        _losses(axes, steps, trained.curve, max(len(steps) // 100, 1))
        loss = trained.losses["validation"]
        axes.axhline(loss, color=COLOURS[1], ls="--", label=f"validation at the end: {loss:.4f}")
        axes.set(xlabel="step", title=f"Training {trained.model.network.size:,} parameters")
        axes.legend(loc="upper right", frameon=True)
    with picture(folder / "embeddings.png", 7, 7) as figure:
        _embeddings(figure.subplots(), trained)
    if trained.sweep:
        with picture(folder / "sweep.png", 7, 4) as figure:
            _sweep(figure.subplots(), trained.sweep)


def _losses(axes: Axes, places: Floats, losses: Floats, window: int) -> None:
    every = slice(None, None, -(-len(losses) // MOST_POINTS))
    axes.plot(places[every], losses[every], color=COLOURS[5], lw=0.5, label="one minibatch")
    sums = np.cumsum(np.append(0, losses))
    means = (sums[window:] - sums[:-window]) / window
    middles = places[window // 2 :][: len(means)]
    axes.plot(middles[every], means[every], color=COLOURS[0], label=f"mean of {window:,}")
    axes.set_ylabel("loss, nats an example")


def _sweep(axes: Axes, sweep: Sweep) -> None:
    _losses(axes, sweep.rates, sweep.losses, SWEEP_WINDOW)
    axes.axvline(sweep.best, color=COLOURS[1], ls="--", label=f"suggested: {sweep.best:.2g}")
    axes.set(xscale="log", xlabel="learning rate", title="Learning-rate sweep")
    axes.set_ylim(0.9 * np.nanmin(sweep.losses), 1.5 * sweep.losses[0])
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend()


def _embeddings(axes: Axes, trained: Training) -> None:
    counts = np.bincount(trained.splits.train[: 1 << 22])
    shown = np.argsort(-counts, kind="stable")[:MOST_TOKENS]
    points = trained.model.network.weights.embeddings[shown]
    title = "Embeddings"
    if points.shape[1] > 2:
        points = points - points.mean(axis=0)
        points = points @ np.linalg.svd(points)[2][:2].T
        title += ", on their first two principal components"
    points = np.column_stack([points, np.zeros(len(points))])[:, :2]
    pieces, letters = trained.model.tokenizer.pieces, trained.model.tokenizer.kind == "char"
    for token, (x, y) in zip(shown, points, strict=True):
        label = "¶" if token == BOUNDARY else pieces[token].strip(SPACE_MARK + GLUE_MARK) or "␣"
        colour = COLOURS[letters and label in tuple("aeiou")]
        size = 15 if letters else 9
        axes.text(x, y, printable(label), color=colour, size=size, ha="center", va="center")
    axes.update_datalim(points)
    axes.autoscale()
    axes.set_title(title + " (vowels in orange)" * letters)
