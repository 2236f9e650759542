"""Equation 10 for one row: its mean distance to each class, with no n × m matrix."""

import numpy as np

MAX_PAIRS = 10**11
BLOCK = 192  # A block of distances this wide and tall stays in the processor's cache.
ONES, ZEROS = np.ones(BLOCK), np.zeros(BLOCK**2)


class Manhattan:
    """Mean L1 distances. Along a column, each is linear between one class's sorted values."""

    def __init__(self, values: np.ndarray, labels: np.ndarray) -> None:
        self._origin = values[0]  # Sums lose digits far from zero.
        centred = values - self._origin
        self._knots = [np.sort(centred.compress(labels == k, 0).T) for k in range(labels.max() + 1)]
        self._heights = [_mean_gaps(knots) for knots in self._knots]
        self._centres = np.hstack([knots.mean(axis=1, keepdims=True) for knots in self._knots])

    def to_classes(self, values: np.ndarray) -> np.ndarray:
        """Return each row's mean distance to the rows of each class."""
        means, rank = np.zeros((len(self._knots), len(values))), np.empty(len(values), np.intp)
        for column, unsorted in enumerate((values - self._origin).T):
            order = unsorted.argsort()  # Interpolating in order is several times faster.
            x, rank[order] = unsorted.take(order), np.arange(len(values))
            # Beyond a class's values the distance is that to their mean; among them it is more.
            gaps = np.abs(x - self._centres[column, :, None])
            for gap, knots, heights in zip(gaps, self._knots, self._heights, strict=True):
                np.maximum(gap, np.interp(x, knots[column], heights[column]), out=gap)
            means += gaps.take(rank, axis=1)
        return means.T

    among_training = to_classes


class Euclidean:
    """Mean Euclidean distances, from matrix products over blocks of bounded size."""

    def __init__(self, values: np.ndarray, labels: np.ndarray) -> None:
        _check_pairs(len(values), len(values))
        self._origin = np.median(values[:: len(values) // 1000 + 1], axis=0)
        self._counts = np.bincount(labels)
        # Each block holds rows of one class: its label, its rows, and those as a right factor.
        self._blocks = [
            (label, rows, _as_right_factor(self._lift(values[rows])))
            for label in range(len(self._counts))
            for rows in _in_blocks(np.flatnonzero(labels == label))
        ]

    def to_classes(self, values: np.ndarray) -> np.ndarray:
        """Return each row's mean distance to the rows of each class."""
        _check_pairs(len(values), self._counts.sum())
        totals = np.zeros((len(self._counts), len(values)))
        for start in range(0, len(values), BLOCK):
            rows = slice(start, start + BLOCK)
            left = self._lift(values[rows])
            for label, _, right in self._blocks:
                totals[label, rows] += _distances(left, right) @ ONES[: right.shape[1]]
        return totals.T / self._counts

    def among_training(self, values: np.ndarray) -> np.ndarray:
        """Do the same for the training rows themselves, taking each pair once."""
        totals = np.zeros((len(self._counts), len(values)))
        for number, (label, rows, _) in enumerate(self._blocks):
            left = self._lift(values[rows])
            for other_label, columns, right in self._blocks[number:]:
                distances = _distances(left, right)
                totals[other_label][rows] += distances @ ONES[: len(columns)]
                if columns is not rows:
                    totals[label][columns] += ONES[: len(rows)] @ distances
        return totals.T / self._counts

    def _lift(self, values: np.ndarray) -> np.ndarray:
        """Append |x|² and 1, so that one product gives |x|² - 2xy + |y|²."""
        lifted = np.empty((len(values), values.shape[1] + 2))
        centred = np.subtract(values, self._origin, out=lifted[:, :-2])
        # Shrunk by a rounding error, so that equal rows come out at zero and not at 1e-8.
        lifted[:, -2] = np.vecdot(centred, centred) * (1 - 4e-16 * lifted.shape[1] ** 0.5)
        lifted[:, -1] = 1
        return lifted


def _mean_gaps(rising: np.ndarray) -> np.ndarray:
    """Return the mean distance from each of a row's sorted values to all of them."""
    n, sums = rising.shape[1], rising.cumsum(axis=1)
    return (rising * np.arange(2 - n, n + 1, 2) + sums[:, -1:] - 2 * sums) / n


def _in_blocks(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(BLOCK, len(rows), BLOCK))


def _as_right_factor(lifted: np.ndarray) -> np.ndarray:
    return np.column_stack([-2 * lifted[:, :-2], lifted[:, -1], lifted[:, -2]]).T.copy()


def _distances(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    squares = left @ right
    # np.maximum is four times as fast against an array as against a number.
    np.maximum(squares, ZEROS[: squares.size].reshape(squares.shape), out=squares)
    return np.sqrt(squares, out=squares)


def _check_pairs(n_rows: int, n_others: int) -> None:
    if n_rows * n_others > MAX_PAIRS:
        raise ValueError(
            f"EDX would compare {n_rows:,} rows with {n_others:,}, past its limit of "
            f"{MAX_PAIRS:.0e} pairs. Use EDy, or a subsample."
        )
