"""Methods that match histograms, of the features or of the scores (section III-A)."""

from typing import Any

import numpy as np

from .bags import Bags
from .base import Quantifier
from .bins import Bins
from .distances import bhattacharyya, topsoe
from .moments import relative_likelihood
from .scores import ScoreQuantifier
from .solvers import solve_exact, solve_on_grid, solve_with_cvxpy
from .validation import check_at_least_two


class _Histograms(Quantifier):
    """A distribution is represented by a histogram of each column."""

    n_bins: int

    def _span(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.zeros(values.shape[1]), np.ones(values.shape[1])

    def _learn(self, values: np.ndarray) -> np.ndarray:
        check_at_least_two(self.n_bins, "n_bins")
        self._bins = Bins(*self._span(values), self.n_bins)
        return self._bins.of_groups(values, self._membership())

    def _represent(self, values: np.ndarray) -> Any:
        return self._bins.one_hot(values)

    def _witness(self, values: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        def evidence(held_out: np.ndarray) -> np.ndarray:
            sizes = self._counts[:, None]
            counts = np.maximum(self.profiles_ * sizes - held_out[:, None], 0)
            smoothed = (counts + 1 / self.n_bins) / (sizes - held_out[:, None] + 1)
            return relative_likelihood(smoothed.T, shares)

        bins = self._represent(self._values)
        training = np.empty((len(self._labels), len(shares)))
        for label, one_row in enumerate(np.eye(len(shares))):
            members = self._labels == label
            training[members] = bins[members] @ evidence(one_row)
        return training, self._represent(values) @ evidence(np.zeros(len(shares)))


class _Hellinger(_Histograms):
    solver: str

    def _learn(self, values: np.ndarray) -> np.ndarray:
        if self.solver not in ("auto", "cvxpy", "grid"):
            raise ValueError(f'solver must be "auto", "cvxpy" or "grid", not {self.solver!r}.')
        if self.solver == "grid" and len(self.classes_) > 2:
            raise ValueError('The linear search is defined for two classes: use solver="auto".')
        return super()._learn(values)

    def _match(self, values: np.ndarray, bags: Bags) -> np.ndarray:
        samples = self._bins.of_bags(values, bags)
        if self.solver == "cvxpy":
            return solve_with_cvxpy(self.profiles_, samples)
        if self.solver == "grid":
            return solve_on_grid(self.profiles_, samples, self.n_bins)
        return solve_exact(
            bhattacharyya, self.profiles_, samples, self.training_shares_, histograms=True
        )


class HDX(_Hellinger):
    """Match histograms of the features by the Hellinger distance (equations 5 and 6).

    Parameters
    ----------
    n_bins : int
        Bins of equal width over each feature's range in the training set.
    solver : {"auto", "cvxpy", "grid"}
        "auto" solves equation 6 exactly, "cvxpy" solves it as the paper does, and "grid" is
        the linear search on equation 5, for two classes.

    Examples
    --------
    >>> HDX().fit([[0], [1], [8], [9]], [0, 0, 1, 1]).predict([[1], [8], [9], [9]])
    array([0.25, 0.75])
    """

    def __init__(self, *, n_bins: int = 8, solver: str = "auto") -> None:
        self.n_bins = n_bins
        self.solver = solver

    def _span(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return values.min(axis=0), values.max(axis=0)


class HDy(_Hellinger, ScoreQuantifier):
    """Match histograms of a classifier's scores by the Hellinger distance.

    Parameters
    ----------
    estimator, cv, random_state
        See :class:`ScoreQuantifier`.
    n_bins : int
        Bins of equal width over [0, 1].
    solver : {"auto", "cvxpy", "grid"}
        See :class:`HDX`.

    Examples
    --------
    >>> HDy("precomputed").fit([0, 0.1, 0.9, 1], [0, 0, 1, 1]).predict([0.1, 0.9, 0.9, 1])
    array([0.25, 0.75])
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_bins: int = 8,
        solver: str = "auto",
        cv: Any = 10,
        random_state: Any = 0,
    ) -> None:
        super().__init__(estimator, cv=cv, random_state=random_state)
        self.n_bins = n_bins
        self.solver = solver


class DyS(_Histograms, ScoreQuantifier):
    """Match histograms of a classifier's scores by Topsøe's distance, for two classes.

    Parameters
    ----------
    estimator, cv, random_state
        See :class:`ScoreQuantifier`.
    n_bins : int
        Bins of equal width over [0, 1].

    Examples
    --------
    >>> DyS("precomputed").fit([0, 0.1, 0.9, 1], [0, 0, 1, 1]).predict([0.1, 0.9, 0.9, 1])
    array([0.25, 0.75])
    """

    two_classes_only = True

    def __init__(
        self, estimator: Any = None, *, n_bins: int = 8, cv: Any = 10, random_state: Any = 0
    ) -> None:
        super().__init__(estimator, cv=cv, random_state=random_state)
        self.n_bins = n_bins

    def _match(self, values: np.ndarray, bags: Bags) -> np.ndarray:
        samples = self._bins.of_bags(values, bags)
        return solve_exact(topsoe, self.profiles_, samples, self.training_shares_, histograms=True)
