"""Methods that choose the shares under which the sample is most likely."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from .bags import Bags
from .distances import log_loss
from .moments import relative_likelihood
from .scores import ScoreQuantifier, per_class
from .solvers import solve_exact

NODES_PER_BANDWIDTH = 100


class _Likelihood(ScoreQuantifier):
    """A row is represented by its likelihood under each class."""

    def _match(self, values: np.ndarray, bags: Bags) -> np.ndarray:
        def most_likely(likelihoods: np.ndarray, counts: np.ndarray) -> np.ndarray:
            return solve_exact(log_loss, likelihoods.T, counts, self.training_shares_)

        return bags.map(most_likely, self._represent(values))

    def _held_out_likelihoods(self) -> np.ndarray:
        return self._represent(self._values)

    def _witness(self, values: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        training, sample = self._held_out_likelihoods(), self._represent(values)
        return relative_likelihood(training, shares), relative_likelihood(sample, shares)


class EMQ(_Likelihood):
    """The shares that expectation-maximisation converges to, found by Newton's method.

    It takes the classifier's probabilities at face value, so they should be calibrated for
    the training shares. For the parameters, see :class:`ScoreQuantifier`.

    Examples
    --------
    >>> EMQ("precomputed").fit([0, 0, 1, 1], [0, 0, 1, 1]).predict([0, 1, 1, 1])
    array([0.25, 0.75])
    """

    _trusts_probabilities = True

    def _learn(self, values: np.ndarray) -> np.ndarray:
        return self._class_means(values)

    def _represent(self, values: np.ndarray) -> np.ndarray:
        return per_class(values) / self.training_shares_


class KDEy(_Likelihood):
    """Maximum likelihood under a Gaussian kernel density of each class's scores.

    For two classes the densities are interpolated on a grid of 100 nodes per bandwidth, so
    time is linear in the rows. For more, every pair of rows is compared.

    Parameters
    ----------
    estimator, cv, random_state
        See :class:`ScoreQuantifier`.
    bandwidth : float
        The kernel's standard deviation, between vectors of class probabilities; at least 0.001.

    Examples
    --------
    >>> KDEy("precomputed").fit([0, 0.1, 0.9, 1], [0, 0, 1, 1]).predict([0, 1, 1, 1]).round(6)
    array([0.25, 0.75])
    """

    def __init__(
        self, estimator: Any = None, *, bandwidth: float = 0.1, cv: Any = 10, random_state: Any = 0
    ) -> None:
        super().__init__(estimator, cv=cv, random_state=random_state)
        self.bandwidth = bandwidth

    def _learn(self, values: np.ndarray) -> np.ndarray:
        if not 0.001 <= self.bandwidth < np.inf:
            raise ValueError(f"bandwidth must be at least 0.001, not {self.bandwidth}.")
        if len(self.classes_) == 2:
            self._on_grid = self._densities_on_grid(values[:, 0])
            return self._on_grid
        return self._represent(values[:: len(values) // 100 + 1]).T

    def _densities_on_grid(self, scores: np.ndarray) -> np.ndarray:
        width = self.bandwidth / np.sqrt(2)  # (1 - s, s) moves √2 times as far as s.
        n_steps = int(np.ceil(NODES_PER_BANDWIDTH / width))
        node, fraction = _locate(scores, n_steps)
        reach = min(n_steps, 40 * NODES_PER_BANDWIDTH)  # Beyond it the kernel underflows.
        kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / (n_steps * width)) ** 2)
        cell, n_cells = 2 * node + self._labels, 2 * (n_steps + 1)
        mass = np.bincount(cell, 1 - fraction, n_cells) + np.bincount(cell + 2, fraction, n_cells)
        masses = mass.reshape(-1, 2).T / self._counts[:, None]
        return np.array([np.convolve(row, kernel)[reach:-reach] for row in masses])

    def _represent(self, values: np.ndarray) -> np.ndarray:
        if len(self.classes_) == 2:
            node, fraction = _locate(values[:, 0], self._on_grid.shape[1] - 1)
            below, above = self._on_grid.take(node, axis=1), self._on_grid.take(node + 1, axis=1)
            return (below + fraction * (above - below)).T
        weights = np.eye(len(self.classes_))[self._labels] / self._counts
        step = 2**17 // len(self._values) + 1
        densities = np.empty_like(values)
        for start in range(0, len(values), step):
            kernel = cdist(values[start : start + step], self._values, "sqeuclidean")
            kernel *= -0.5 / self.bandwidth**2
            densities[start : start + step] = np.exp(kernel, out=kernel) @ weights
        return densities

    def _held_out_likelihoods(self) -> np.ndarray:
        itself = np.eye(len(self.classes_))[self._labels]
        totals = self._represent(self._values) * self._counts
        return np.maximum(totals - itself, 0) / (self._counts - itself)


def _locate(scores: np.ndarray, n_steps: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the grid node below each score, and how far the score is towards the next."""
    position = scores * n_steps
    node = np.minimum(position.astype(np.intp), n_steps - 1)
    return node, position - node
