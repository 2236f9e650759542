"""Equation 10 for one row: its mean distance to each class, with no n × m matrix."""

import numpy as np

MAX_PAIRS = 10**11
BLOCK = 256  # A block of distances this wide and tall stays in the processor's cache.


class Manhattan:
    """Mean L1 distances, from sorted columns and their prefix sums."""

    def __init__(self, values: np.ndarray, labels: np.ndarray) -> None:
        self._origin = values[0]  # Sums lose digits far from zero.
        centred = values - self._origin
        self._sorted = [
            np.sort(centred.compress(labels == k, 0).T) for k in range(labels.max() + 1)
        ]
        self._sums = [np.cumulative_sum(x, axis=1, include_initial=True) for x in self._sorted]

    def to_classes(self, values: np.ndarray) -> np.ndarray:
        """Return each row's mean distance to the rows of each class."""
        means = np.zeros((len(self._sorted), len(values)))
        for column, unsorted in enumerate((values - self._origin).T):
            order = unsorted.argsort()  # Searching in order is several times faster.
            x = unsorted.take(order)
            for mean, members, sums in zip(means, self._sorted, self._sums, strict=True):
                n, below = members.shape[1], members[column].searchsorted(x)
                total = x * (2 * below - n) + sums[column, -1] - 2 * sums[column].take(below)
                np.add.at(mean, order, total / n)
        return means.T

    among_training = to_classes


class Euclidean:
    """Mean Euclidean distances, from matrix products over blocks of bounded size."""

    def __init__(self, values: np.ndarray, labels: np.ndarray) -> None:
        _check_pairs(len(values), len(values))
        self._origin = np.median(values[:: len(values) // 1000 + 1], axis=0)
        self._members = self._lift(values)
        self._weights = np.eye(labels.max() + 1)[labels] / np.bincount(labels)

    def to_classes(self, values: np.ndarray) -> np.ndarray:
        """Return each row's mean distance to the rows of each class."""
        _check_pairs(len(values), len(self._members))
        return self._means(self._lift(values), symmetric=False)

    def among_training(self, values: np.ndarray) -> np.ndarray:
        """Do the same for the training rows themselves, taking each pair once."""
        return self._means(self._members, symmetric=True)

    def _lift(self, values: np.ndarray) -> np.ndarray:
        """Append |x|² and 1, so that one product gives |x|² - 2xy + |y|²."""
        centred = values - self._origin
        # Shrunk by a rounding error, so that equal rows come out at zero and not at 1e-8.
        norms = np.vecdot(centred, centred) * (1 - 4e-16 * np.sqrt(values.shape[1] + 2))
        return np.column_stack([centred, norms, np.ones(len(values))])

    def _means(self, lifted: np.ndarray, *, symmetric: bool) -> np.ndarray:
        means = np.zeros((len(lifted), self._weights.shape[1]))
        zeros = np.zeros((BLOCK, BLOCK))  # np.maximum is much faster on two arrays.
        for start in range(0, len(lifted), BLOCK):
            rows = slice(start, start + BLOCK)
            left = np.column_stack([-2 * lifted[rows, :-2], lifted[rows, :-3:-1]])
            for other in range(start if symmetric else 0, len(self._members), BLOCK):
                columns = slice(other, other + BLOCK)
                block = left @ self._members[columns].T
                np.maximum(block, zeros[: len(block), : block.shape[1]], out=block)
                np.sqrt(block, out=block)
                means[rows] += block @ self._weights[columns]
                if symmetric and other != start:
                    means[columns] += block.T @ self._weights[rows]
        return means


def _check_pairs(n_rows: int, n_others: int) -> None:
    if n_rows * n_others > MAX_PAIRS:
        raise ValueError(
            f"EDX would compare {n_rows:,} rows with {n_others:,}, past its limit of "
            f"{MAX_PAIRS:.0e} pairs. Use EDy, or a subsample."
        )
