"""The default quantifier: a stacked classifier, a tilted mean, and its posterior median."""

from functools import partial
from typing import Any

import numpy as np

from .bags import Bags
from .calibration import Calibration
from .moments import Moments, contrasts, noise_weights
from .posterior import posterior_median
from .scores import ScoreQuantifier, per_class
from .stack import Stack

DOUBTFUL_ROWS = 0.2  # Platt's one row a class blurs the scores of small, well separated classes.
UPDATES = 2
SMALLEST_PROBABILITY = 1e-6


class AutoQuantifier(ScoreQuantifier):
    """A quantifier that needs no settings, for any number of classes.

    It matches the sample's mean probabilities, tilted to where the estimate varies least, and
    returns the posterior median of the shares under a flat prior.

    Parameters
    ----------
    estimator : classifier, "precomputed" or None
        None is a stack of two logistic regressions, three kernel machines and gradient
        boosting, for dense or sparse numeric features. For the rest, see
        :class:`ScoreQuantifier`.
    cv : int, splitter or None
        None is ten folds, or five above 1,200 rows.
    random_state : int or None
        Seed of the folds and the learners.

    Examples
    --------
    >>> from quantlib import load_dataset
    >>> X, y = load_dataset("wdbc")
    >>> auto = AutoQuantifier().fit(X[::2], y[::2])
    >>> bool(abs(auto.predict(X[1::2])[1] - y[1::2].mean()) < 0.03)
    True
    """

    def __init__(self, estimator: Any = None, *, cv: Any = None, random_state: Any = 0) -> None:
        super().__init__(estimator, cv=cv, random_state=random_state)

    def _cv(self) -> Any:
        return self.cv if self.cv is not None else 10 if len(self._labels) <= 1200 else 5

    def _fit_classifier(self, X: Any) -> np.ndarray:
        if self.estimator is not None:
            return super()._fit_classifier(X)
        self.estimator_ = Stack()
        rng = np.random.default_rng(self.random_state)
        return self.estimator_.fit_held_out(X, self._labels, partial(self._folds, X), rng)

    def _learn(self, values: np.ndarray) -> np.ndarray:
        equal = np.full(len(self.classes_), 1 / len(self.classes_))
        self._calibration = Calibration.fit(
            _log(values)[None], self._labels, equal, doubtful_rows=DOUBTFUL_ROWS
        )
        self._training_likelihoods = self._represent(values)
        return self._class_means(self._training_likelihoods)

    def _represent(self, values: np.ndarray) -> np.ndarray:
        """Return each row's likelihood under each class, up to a factor."""
        logits = np.asfortranarray(self._calibration.apply(_log(values)[None]))
        return np.exp(logits - logits.max(axis=1, keepdims=True))

    def _match(self, values: np.ndarray, bags: Bags) -> np.ndarray:
        likelihoods = self._represent(values)
        shares = np.full((len(bags.sizes), len(self.classes_)), 1 / len(self.classes_))
        for update in range(1 + UPDATES):
            precisions = [
                self._precision(likelihoods.T.take(bag, axis=1).T, guess, tilted=update > 0)
                for bag, guess in zip(bags.positions, shares, strict=True)
            ]
            shares = posterior_median(np.array(precisions))
        return shares

    def _precision(self, likelihoods: np.ndarray, guess: np.ndarray, *, tilted: bool) -> np.ndarray:
        """Return Q such that shares p give one sample's mean a likelihood of exp(-p·Q·p / 2)."""
        weights = noise_weights(guess, self._counts, len(likelihoods))
        tilt = weights if tilted else np.ones_like(weights)
        moments = Moments.of(_posteriors(self._training_likelihoods, tilt), self._labels)
        observed = contrasts(_posteriors(likelihoods, tilt).mean(axis=0))
        covariance = np.tensordot(weights, moments.covariances, 1)
        gaps = moments.means - observed
        return gaps @ np.linalg.pinv(covariance, hermitian=True) @ gaps.T

    def _witness(self, values: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        tilt = noise_weights(shares, self._counts, len(values))
        sample = self._represent(values)
        return _posteriors(self._training_likelihoods, tilt), _posteriors(sample, tilt)


def _log(scores: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(per_class(scores), SMALLEST_PROBABILITY))


def _posteriors(likelihoods: np.ndarray, prior: np.ndarray) -> np.ndarray:
    joint = likelihoods * prior
    return joint / joint.sum(axis=1, keepdims=True)
