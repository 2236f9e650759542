"""Bags: samples given as row positions in one pool, so that each row's work is done once."""

from collections.abc import Callable, Iterable
from functools import cached_property
from math import isqrt
from typing import Any

import numpy as np

BATCH_BYTES = 2**20  # A batch this size stays in the processor's cache.

OverCounts = Callable[[Any, np.ndarray], np.ndarray]


class Bags:
    """Samples from one pool, each an array of row positions."""

    def __init__(self, positions: list[np.ndarray]) -> None:
        self.positions = positions
        self.sizes = np.array([len(bag) for bag in positions])

    @classmethod
    def check(cls, bags: Iterable[Any], n_rows: int) -> "Bags":
        """Refuse an empty bag, and anything but positions of the pool's rows."""
        if isinstance(bags, np.ndarray) and bags.ndim == 2 and not _fault(bags.ravel(), n_rows):
            return cls(list(bags.astype(np.intp, copy=False)))
        positions = [np.asarray(bag) for bag in bags]
        if not positions:
            raise ValueError("bags is empty: it needs at least one bag.")
        for number, bag in enumerate(positions):
            if fault := _fault(bag, n_rows):
                raise ValueError(f"Bag {number} {fault}.")
        return cls([bag.astype(np.intp, copy=False) for bag in positions])

    def over_distinct(self, scores: np.ndarray) -> tuple[np.ndarray, "Bags"]:
        """Return the pool's distinct scores in rising order, and the bags as positions in them."""
        distinct, level = np.unique(scores, return_inverse=True)
        return distinct, Bags([level.take(bag) for bag in self.positions])

    def over_sorted(self, scores: np.ndarray) -> tuple[np.ndarray, "Bags"]:
        """Do the same, for a caller that does not need ties merged."""
        return self.over_distinct(scores)

    def map(self, function: OverCounts, rows: Any) -> np.ndarray:
        """Stack `function(rows, counts)` over batches of bags.

        `counts[i, j]` is how often bag i holds row j, in the rows' own type. Small bags in a
        large pool are handed only the rows they use, in the pool's order.
        """
        longest, cells = int(self.sizes.max()), BATCH_BYTES // rows.dtype.itemsize
        # A sparse product has a cost per entry that only many bags at once can share.
        fewest = 1 if isinstance(rows, np.ndarray) else 16
        step = max(cells // rows.shape[0], isqrt(cells // longest), fewest)
        results = []
        for start in range(0, len(self.sizes), step):
            batch, used = self.positions[start : start + step], rows
            if len(batch) * longest < rows.shape[0]:
                kept = np.unique(np.concatenate(batch))
                batch, used = [kept.searchsorted(bag) for bag in batch], rows[kept]
            counts = np.empty((len(batch), used.shape[0]), rows.dtype)
            for bag, bag_counts in zip(batch, counts, strict=True):
                bag_counts[:] = np.bincount(bag, minlength=len(bag_counts))
            results.append(function(used, counts))
        return np.concatenate(results)

    def mean(self, rows: Any) -> np.ndarray:
        """Average the rows, dense or sparse, within each bag."""
        narrow = isinstance(rows, np.ndarray) and rows.shape[1] <= 2
        totals = self._add_copies(rows) if narrow else self.map(_add_by_counts, rows)
        return totals / self.sizes[:, None]

    def _add_copies(self, rows: np.ndarray) -> np.ndarray:
        """Sum each bag's rows by copying them out, which beats counting when they are narrow."""
        rows = np.ascontiguousarray(rows)  # Or each `take` would make it so again.
        step, totals = BATCH_BYTES // (32 * self.sizes.max()) + 1, []
        for start in range(0, len(self.sizes), step):
            batch, sizes = self.positions[start : start + step], self.sizes[start : start + step]
            copies = rows.take(np.concatenate(batch), axis=0)
            totals.append(np.add.reduceat(copies, sizes.cumsum() - sizes))
        return np.concatenate(totals)


class WholePool(Bags):
    """One sample that holds each row once, so there is nothing to count."""

    def __init__(self, n_rows: int) -> None:
        self.sizes = np.array([n_rows])

    @cached_property
    def positions(self) -> list[np.ndarray]:  # type: ignore[override]
        return [np.arange(self.sizes[0])]

    def over_sorted(self, scores: np.ndarray) -> tuple[np.ndarray, Bags]:
        return np.sort(scores), self

    def map(self, function: OverCounts, rows: Any) -> np.ndarray:
        return function(rows, np.ones((1, rows.shape[0]), rows.dtype))

    def mean(self, rows: Any) -> np.ndarray:
        return self.map(_add_by_counts, rows) / rows.shape[0]


def _add_by_counts(rows: Any, counts: np.ndarray) -> np.ndarray:
    return counts @ rows


def _fault(bag: np.ndarray, n_rows: int) -> str | None:
    if not bag.size:
        return "is empty"
    if bag.ndim != 1 or bag.dtype.kind not in "iu":
        return "must be a flat array of whole row positions"
    # Read as unsigned, a negative position is huge, so one pass checks both ends.
    unsigned = bag.astype(np.intp, copy=False).view(np.uintp)
    if unsigned[unsigned.argmax()] >= n_rows:
        return f"has a position outside 0 to {n_rows - 1}"
    return None


def draw_bags(
    y: Any, shares: Any, *, size: int | None = None, random_state: Any = None
) -> tuple[np.ndarray, np.ndarray]:
    """Draw bags of given class shares, with replacement within each class.

    Parameters
    ----------
    y : array-like of shape (n_rows,)
        The pool's labels.
    shares : array-like of shape (n_bags, n_classes)
        The wanted share of each class, in sorted order of the labels.
    size : int, optional
        Rows per bag. The default is the size of the pool.
    random_state : int or Generator, optional
        Seed of the draws.

    Returns
    -------
    bags : ndarray of shape (n_bags, size)
        Row positions.
    true : ndarray of shape (n_bags, n_classes)
        The shares that the bags really have, after rounding to whole rows.

    Examples
    --------
    >>> bags, true = draw_bags([0, 0, 1, 1], [[0.2, 0.8]], size=10, random_state=0)
    >>> bags.shape, true
    ((1, 10), array([[0.2, 0.8]]))
    """
    rng = np.random.default_rng(random_state)
    classes, labels = np.unique(np.ravel(y), return_inverse=True)
    shares = np.atleast_2d(shares)
    size = len(labels) if size is None else size
    if shares.shape[1] != len(classes) or shares.min() < 0 or not np.allclose(shares.sum(1), 1):
        raise ValueError(f"Each bag needs {len(classes)} shares, one per class, that sum to 1.")
    if size < 1:
        raise ValueError(f"A bag needs at least one row, not {size}.")
    members = [np.flatnonzero(labels == k) for k in range(len(classes))]
    counts = np.diff(np.rint(shares.cumsum(axis=1) * size).astype(int), prepend=0)
    bags = [np.concatenate(list(map(rng.choice, members, per_class))) for per_class in counts]
    return np.array(bags), counts / size
