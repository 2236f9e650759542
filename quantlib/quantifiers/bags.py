"""Bags: samples given as row positions in one pool, so that each row's work is done once."""

from collections.abc import Callable, Iterable
from math import isqrt
from typing import Any, NamedTuple

import numpy as np

BATCH_CELLS = 2**17  # A batch of weights this size stays in the processor's cache.


class Bags(NamedTuple):
    """Checked bags over a pool of `n_rows` rows."""

    positions: list[np.ndarray]
    n_rows: int

    @classmethod
    def check(cls, bags: Iterable[Any], n_rows: int) -> "Bags":
        """Refuse an empty bag, and anything but positions of the pool's rows."""
        positions = [np.asarray(bag) for bag in bags]
        if not positions:
            raise ValueError("bags is empty: it needs at least one bag.")
        for number, bag in enumerate(positions):
            if not bag.size:
                raise ValueError(f"Bag {number} is empty.")
            if bag.ndim != 1 or bag.dtype.kind not in "iu":
                raise ValueError(f"Bag {number} must be a flat array of whole row positions.")
            bag = positions[number] = bag.astype(np.intp, copy=False)
            # Read as unsigned, a negative position is huge, so one pass checks both ends.
            if not 0 <= bag[bag.view(np.uintp).argmax()] < n_rows:
                raise ValueError(f"Bag {number} has a position outside 0 to {n_rows - 1}.")
        return cls(positions, n_rows)

    def over_distinct(self, scores: np.ndarray) -> tuple[np.ndarray, "Bags"]:
        """Return the pool's distinct scores in rising order, and the bags as positions in them."""
        distinct, level = np.unique(scores, return_inverse=True)
        return distinct, Bags([level.take(bag) for bag in self.positions], len(distinct))

    def map(self, function: Callable[[Any, np.ndarray], np.ndarray], rows: Any) -> np.ndarray:
        """Stack `function(rows, weights)` over batches of bags.

        `weights[i, j]` is the share of bag i that row j makes up. Small bags in a large pool
        are handed only the rows they use, in the pool's order.
        """
        longest = max(map(len, self.positions))
        step = max(BATCH_CELLS // self.n_rows, isqrt(BATCH_CELLS // longest), 1)
        results = []
        for start in range(0, len(self.positions), step):
            batch, used = self.positions[start : start + step], rows
            if len(batch) * longest < self.n_rows:
                kept = np.unique(np.concatenate(batch))
                batch, used = [kept.searchsorted(bag) for bag in batch], rows[kept]
            weights = np.empty((len(batch), used.shape[0]))
            for bag, bag_weights in zip(batch, weights, strict=True):
                bag_weights[:] = np.bincount(bag, minlength=len(bag_weights))
            weights *= np.array([[1 / len(bag)] for bag in batch])
            results.append(function(used, weights))
        return np.concatenate(results)

    def mean(self, rows: Any) -> np.ndarray:
        """Average the rows, dense or sparse, within each bag."""
        return self.map(lambda used, weights: weights @ used, rows)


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
