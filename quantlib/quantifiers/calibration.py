"""Platt scaling, for any number of classes and of classifiers at once."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

SMALLEST_WEIGHT = 1e-3  # Above zero, so that calibration never erases the order of the scores.


def as_logits(margins: np.ndarray) -> np.ndarray:
    """Give a `decision_function` a column per class, also when there are two."""
    return np.column_stack([-margins, margins]) / 2 if margins.ndim == 1 else margins


class Calibration(NamedTuple):
    """A positive weight for each classifier's logits, and an offset for each class."""

    weights: np.ndarray
    offsets: np.ndarray

    @classmethod
    def fit(
        cls,
        logits: np.ndarray,
        labels: np.ndarray,
        prior: np.ndarray,
        *,
        shrinkage: float = 1e-3,
        doubtful_rows: float = 1,
    ) -> "Calibration":
        """Fit held-out logits of shape (classifiers, rows, classes), as if classes had `prior`.

        `shrinkage` pulls the weights towards a plain average of the classifiers.
        `doubtful_rows` of each class are supposed to bear the wrong label; Platt supposes one.
        """
        n_classifiers, n_rows, n_classes = logits.shape
        counts = np.bincount(labels)
        # Classes first, since NumPy reduces across long rows far faster than along short ones.
        by_class = np.ascontiguousarray(logits.transpose(0, 2, 1))
        # Softened targets keep the weights finite when the classes are separable.
        doubt = (doubtful_rows / (counts + 2 * doubtful_rows))[labels]
        targets = np.where(
            labels == np.arange(n_classes)[:, None], 1 - doubt, doubt / (n_classes - 1)
        )
        row_weights = (prior / counts)[labels]
        targets *= row_weights
        penalty = shrinkage / n_rows

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            weights, offsets = parameters[:n_classifiers], parameters[n_classifiers:]
            log_p = log_softmax(np.tensordot(weights, by_class, 1) + offsets[:, None], axis=0)
            residual = np.exp(log_p) * row_weights - targets
            excess = weights - 1 / n_classifiers
            slopes = np.tensordot(by_class, residual, 2) + 2 * penalty * excess
            value = penalty * excess @ excess - np.vdot(targets, log_p)
            return value, np.concatenate([slopes, residual.sum(axis=1)])

        start = np.concatenate([np.full(n_classifiers, 1 / n_classifiers), np.zeros(n_classes)])
        bounds = [(SMALLEST_WEIGHT, None)] * n_classifiers + [(None, None)] * n_classes
        best = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-10).x
        return cls(best[:n_classifiers], best[n_classifiers:])

    def apply(self, logits: np.ndarray) -> np.ndarray:
        """Merge logits of shape (classifiers, rows, classes) into (rows, classes)."""
        return np.tensordot(self.weights, logits, 1) + self.offsets
