"""Seeded random problems, and every method set up to read them."""

import numpy as np
from scipy.special import softmax

from quantlib.quantifiers import METHODS, ScoreQuantifier

TWO_CLASSES_ONLY = ["CvMy", "MedianSweep", "DyS"]
ANY_CLASSES = [name for name in METHODS if name not in TWO_CLASSES_ONLY]


def make(name, **options):
    method = METHODS[name]
    return (
        method("precomputed", **options)
        if issubclass(method, ScoreQuantifier)
        else method(**options)
    )


def draw_scores(rng, counts, separation=1.5, decimals=None):
    """Calibrated scores, which serve HDX and EDX as features. `decimals` makes ties."""
    y = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    logits = separation * (
        separation * np.eye(len(counts))[y] + rng.normal(size=(len(y), len(counts)))
    )
    scores = softmax(logits, axis=1)
    if len(counts) > 2:
        return scores, y
    return scores[:, 1] if decimals is None else scores[:, 1].round(decimals), y


def draw_features(rng, counts, n_features=4, decimals=1):
    y = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    X = rng.normal(size=(len(y), n_features)) + 1.5 * np.eye(len(counts), n_features)[y]
    return X.round(decimals), y
