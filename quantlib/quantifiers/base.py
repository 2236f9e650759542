"""The frame that every method shares: represent the rows, then match a mixture to the sample."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from .bags import Bags, WholePool
from .intervals import share_intervals
from .mixture_check import MixtureCheck, check_columns
from .validation import align_columns, count_rows, encode_labels, finite_matrix


class IndistinguishableClassesWarning(UserWarning):
    """Some classes look the same to a method, so it divides them by their training shares."""


class Quantifier(BaseEstimator, ABC):
    """An estimator of the class shares in a sample.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels. Every result is in this order.
    training_shares_ : ndarray of shape (n_classes,)
        The class shares in the training set.
    profiles_ : ndarray of shape (n_classes, n_terms)
        Each class as the method sees it: its rates, its histogram or its mean distances.
    """

    two_classes_only = False
    _fitted = False

    def fit(self, X: Any, y: Any) -> Self:
        """Learn what each class looks like from labelled rows."""
        self._fitted = False  # A fit that fails must not leave a half-new model in use.
        self.classes_, self._labels, self._counts = encode_labels(y)
        if count_rows(X) != len(self._labels):
            raise ValueError(f"X has {count_rows(X)} rows, but y has {len(self._labels)}.")
        if self.two_classes_only and len(self.classes_) > 2:
            raise ValueError(
                f"{type(self).__name__} is defined for two classes, but y has "
                f"{len(self.classes_)}. EDy, HDy and AutoQuantifier take any number."
            )
        self._columns = X.columns.to_numpy() if isinstance(X, pd.DataFrame) else None
        self.training_shares_ = self._counts / len(self._labels)
        self._values = self._read_training(X)
        self.profiles_ = self._learn(self._values)
        self._alike = self._find_alike()
        self._fitted = True
        self._warn_if_alike()
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Estimate the share of each class in the sample X; shape (n_classes,)."""
        return self._estimate_whole(self._read_sample(X))

    def predict_bags(self, X: Any, bags: Iterable[Any]) -> np.ndarray:
        """Estimate many samples of one pool at once; shape (n_bags, n_classes).

        Each bag is an array of row positions in X, with repeats allowed. The result equals
        `predict` on each bag, but each row of X is classified and represented only once.
        """
        values = self._read_sample(X)
        return self._estimate(values, Bags.check(bags, len(values)))

    def predict_interval(self, X: Any, level: float = 0.95) -> np.ndarray:
        """Bound each class's share among the rows of X; shape (n_classes, 2).

        The interval allows for chance in the training set and in the sample, and assumes
        that P(x|y) has not changed. It always contains `predict(X)`.
        """
        if not 0 < level < 1:
            raise ValueError(f"level must lie strictly between 0 and 1, not {level}.")
        values = self._read_sample(X)
        shares = self._estimate_whole(values)
        training, sample = self._witness(values, shares)
        intervals = share_intervals(training, self._labels, sample, shares, level)
        if self._alike is not None:
            intervals[self._alike.sum(axis=1) > 1] = 0, 1
        low, high = intervals.T
        return np.column_stack([np.minimum(low, shares), np.maximum(high, shares)])

    def check_mixture(self, X: Any) -> MixtureCheck:
        """Test whether any mixture of the training classes fits the sample X.

        A small `p_value` says that P(x|y) has changed, so no estimate can be trusted.
        """
        sample = self._read_sample(X)
        return check_columns(self._values, self._labels, sample)

    # What a method defines. "Values" are what it reads: features, or a classifier's scores.

    def _represent(self, values: np.ndarray) -> Any:
        """Describe each row, so that a distribution is the mean of its rows."""
        return values

    def _learn(self, values: np.ndarray) -> np.ndarray:
        """Return the profile of each training class."""
        return self._class_means(self._represent(values))

    @abstractmethod
    def _match(self, values: np.ndarray, bags: Bags) -> np.ndarray:
        """Solve equation 4: find the mixture of the profiles nearest to each bag."""

    @abstractmethod
    def _witness(self, values: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the evidence for each class that the estimate averages, row by row.

        The first array is for the training rows, none judged by itself; the second is for
        the sample. Both have a column per class.
        """

    # Reading features. ScoreQuantifier reads scores instead.

    def _read_training(self, X: Any) -> np.ndarray:
        features = finite_matrix(X, "features")
        self.n_features_in_ = features.shape[1]
        features = np.array(features, order="F")  # The methods work column by column.
        varies = (features != features[0]).any(axis=0)
        self._varying = np.flatnonzero(varies) if 0 < varies.sum() < len(varies) else slice(None)
        return features[:, self._varying]

    def _read(self, X: Any) -> np.ndarray:
        features = finite_matrix(X, "features")
        if features.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {features.shape[1]} features, but training had {self.n_features_in_}."
            )
        return features[:, self._varying]

    def _read_sample(self, X: Any) -> np.ndarray:
        if not self._fitted:
            raise NotFittedError(f"This {type(self).__name__} is not fitted: call fit first.")
        count_rows(X)
        return self._read(align_columns(X, self._columns))

    def _membership(self) -> np.ndarray:
        return self._labels == np.arange(len(self.classes_))[:, None]

    def _class_means(self, rows: Any) -> np.ndarray:
        return (self._membership().astype(float) @ rows) / self._counts[:, None]

    def _estimate_whole(self, values: np.ndarray) -> np.ndarray:
        return self._estimate(values, WholePool(len(values)))[0]

    def _estimate(self, values: np.ndarray, bags: Bags) -> np.ndarray:
        if self._alike is None:
            return self._match(values, bags)
        self._warn_if_alike()
        if self._alike.all():
            return np.tile(self.training_shares_, (len(bags.sizes), 1))
        division = self._alike * self.training_shares_
        return self._match(values, bags) @ (division / division.sum(axis=1, keepdims=True))

    def _find_alike(self) -> np.ndarray | None:
        """Mark the pairs of classes with equal profiles, or return None if all differ."""
        tolerance = 1e-12 * np.abs(self.profiles_).max()
        alike = (np.abs(self.profiles_ - self.profiles_[:, None]) <= tolerance).all(axis=2)
        return alike if np.count_nonzero(alike) > len(alike) else None

    def _warn_if_alike(self) -> None:
        if self._alike is not None:
            classes = self.classes_[self._alike.sum(axis=1) > 1].tolist()
            warnings.warn(
                f"{type(self).__name__} cannot tell classes {classes} apart, so it divides "
                "their total by their training shares.",
                IndistinguishableClassesWarning,
                stacklevel=3,
            )

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier"  # So that GridSearchCV stratifies its folds.
        tags.target_tags.required = True
        return tags
