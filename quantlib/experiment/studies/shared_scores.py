"""Fit many methods to one training set, training their classifier only once."""

from collections.abc import Iterable, Iterator

import numpy as np

from quantlib.quantifiers import METHODS, Quantifier, ScoreQuantifier


def fit_methods(
    names: Iterable[str], scorer: ScoreQuantifier, X: np.ndarray, y: np.ndarray, pool: np.ndarray
) -> Iterator[tuple[str, Quantifier, np.ndarray]]:
    """Yield each method that takes this many classes, fitted, with the pool as it reads it."""
    scores = scorer.fit(X, y).predict_scores(pool)
    for name in names:
        method = METHODS[name]
        if method.two_classes_only and len(scorer.classes_) > 2:
            continue
        if issubclass(method, ScoreQuantifier):
            yield name, method("precomputed").fit(scorer.training_scores_, y), scores
        else:
            yield name, method().fit(X, y), pool
