"""Quantifiers that read a classifier's scores, always held out from its training."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import resample

from .base import Quantifier
from .calibration import Calibration, as_logits
from .validation import check_at_least_two, check_probabilities, finite_matrix, numeric_features


def per_class(scores: np.ndarray) -> np.ndarray:
    """Give two-class scores, which are kept as one column, a column per class."""
    return np.hstack([1 - scores, scores]) if scores.shape[1] == 1 else scores


def count_up_to(scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, ...]:
    """Tabulate the scores of two classes.

    Return the distinct scores in rising order, each row's position among them, and for each
    class its running count of rows, starting from zero.
    """
    distinct, level = np.unique(scores, return_inverse=True)
    counts = np.bincount(2 * level + labels, minlength=2 * len(distinct)).reshape(-1, 2).T
    return distinct, level, np.cumulative_sum(counts, axis=1, include_initial=True)


class ScoreQuantifier(Quantifier):
    """A quantifier that reads a classifier's scores instead of the features.

    Parameters
    ----------
    estimator : classifier, "precomputed" or None
        The classifier, which is cloned. None is a standardised logistic regression. With
        "precomputed", X holds held-out scores: shape (n,) for the probability of
        `classes_[1]`, or (n, n_classes).
    cv : int or splitter
        Folds for the training scores; fewer if a class has fewer rows.
    random_state : int or None
        Seed of the folds, and of a classifier that has no seed of its own.

    Attributes
    ----------
    estimator_ : classifier
        The fitted clone, unless the scores are precomputed.
    """

    _needs_probabilities = True
    _trusts_probabilities = False  # If so, a classifier's margins are calibrated first.

    def __init__(self, estimator: Any = None, *, cv: Any = 10, random_state: Any = 0) -> None:
        self.estimator = estimator
        self.cv = cv
        self.random_state = random_state

    @property
    def training_scores_(self) -> np.ndarray:
        """The held-out scores of the training rows; shape (n_rows, n_classes)."""
        return per_class(self._values)

    def predict_scores(self, X: Any) -> np.ndarray:
        """Score the rows of X, for reuse by "precomputed" methods; shape (n_rows, n_classes)."""
        return per_class(self._read_sample(X))

    def _read_training(self, X: Any) -> np.ndarray:
        if not isinstance(self.estimator, str):
            X = numeric_features(X) if self.estimator is None else X
            held_out = self._check_scores(self._fit_classifier(X))
            # If the classifier gives all rows one score, the folds differ only by accident.
            some_rows = resample(X, n_samples=20, random_state=0)
            useless = all(np.ptp(self._read(rows), axis=0).max() < 1e-12 for rows in (some_rows, X))
            return self._read(X) if useless else held_out
        if self.estimator != "precomputed":
            raise ValueError(f'estimator must be a classifier or "precomputed": {self.estimator!r}')
        return self._check_scores(X).copy()

    def _read(self, X: Any) -> np.ndarray:
        if isinstance(self.estimator, str):
            return self._check_scores(X)
        X = numeric_features(X) if self.estimator is None else X
        if hasattr(self.estimator_, "predict_proba"):
            return self._check_scores(self.estimator_.predict_proba(X))
        return self._check_scores(self._squash(self.estimator_.decision_function(X)))

    def _fit_classifier(self, X: Any) -> np.ndarray:
        """Fit `estimator_`, and return the out-of-fold probabilities of the training rows."""
        classifier = self._new_classifier(X)
        # The user's own labels, since the classifier's class_weight may name them.
        y = np.array(self.classes_.tolist())[self._labels]
        has_probabilities = hasattr(classifier, "predict_proba")
        method = "predict_proba" if has_probabilities else "decision_function"
        if not hasattr(classifier, method):
            raise ValueError(f"{classifier} has neither predict_proba nor decision_function.")
        folds = self._folds(X, self.random_state)
        self.estimator_ = clone(classifier).fit(X, y)
        held_out = cross_val_predict(
            _with_coded_class_weights(classifier, self.classes_), X, y, cv=folds, method=method
        )
        if not has_probabilities:
            self._margin_calibration = (
                Calibration.fit(as_logits(held_out)[None], self._labels, self.training_shares_)
                if self._trusts_probabilities
                else None
            )
            held_out = self._squash(held_out)
        return held_out

    def _new_classifier(self, X: Any) -> Any:
        if self.estimator is None:
            scaler = StandardScaler(with_mean=not sparse.issparse(X))
            return make_pipeline(scaler, LogisticRegression(max_iter=1000))
        classifier = clone(self.estimator)
        seeds = {
            name: self.random_state
            for name, value in classifier.get_params().items()
            if name.endswith("random_state") and value is None
        }
        return classifier.set_params(**seeds)

    def _cv(self) -> Any:
        return self.cv

    def _folds(self, X: Any, seed: Any) -> list[tuple[np.ndarray, np.ndarray]]:
        splitter = self._cv()
        if not hasattr(splitter, "split"):
            check_at_least_two(splitter, "cv")
            n_folds = min(splitter, self._counts.min())
            splitter = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
        return list(splitter.split(X, self._labels))

    def _squash(self, margins: np.ndarray) -> np.ndarray:
        logits = as_logits(margins)
        if self._margin_calibration is not None:
            logits = self._margin_calibration.apply(logits[None])
        return softmax(logits, axis=1)

    def _check_scores(self, X: Any) -> np.ndarray:
        scores, n_classes = finite_matrix(X, "scores"), len(self.classes_)
        if scores.shape[1] != n_classes and (scores.shape[1], n_classes) != (1, 2):
            raise ValueError(
                f"The scores have {scores.shape[1]} columns, but there are {n_classes} classes."
            )
        if self._needs_probabilities:
            check_probabilities(scores)
        return np.ascontiguousarray(scores[:, -1:]) if n_classes == 2 else scores


def _with_coded_class_weights(classifier: Any, classes: np.ndarray) -> Any:
    """Key class weights by position, as `cross_val_predict` recodes the labels to 0, 1, ..."""
    coded = {
        name: {code: weights.get(label, 1) for code, label in enumerate(classes.tolist())}
        for name, weights in classifier.get_params().items()
        if name.endswith("class_weight") and isinstance(weights, dict)
    }
    return classifier.set_params(**coded)
