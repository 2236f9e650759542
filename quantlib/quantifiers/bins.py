"""Histograms with bins of equal width, one per column, laid end to end as in equation 6."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from .bags import Bags, WholePool

BLOCK_BYTES = 2**22  # NumPy compares at half the speed unless a block has thousands of rows.


class Bins:
    """Bins over each column's range. A value beyond the range is in the outer bin."""

    def __init__(self, low: np.ndarray, high: np.ndarray, n_bins: int) -> None:
        edges = low + np.arange(n_bins)[:, None] * ((high - low) / n_bins)
        edges[0] = -np.inf
        self._lower_edges = edges[..., None]
        self._n_columns, self._n_bins = len(low), n_bins

    def of_groups(self, values: np.ndarray, members: np.ndarray) -> np.ndarray:
        """Return the histogram of each group, where `members[k, i]` says if it has row i."""
        reaching = np.zeros((len(members), self._n_bins + 1, self._n_columns))
        for rows, reached in self._edges_reached(values):
            # Rows are counted as bits, eight at a time.
            bits = np.packbits(reached, -1) & np.packbits(members[:, None, None, rows], -1)
            reaching[:, :-1] += np.bitwise_count(bits).sum(axis=-1, dtype=np.uint32)
        shares = (reaching[:, :-1] - reaching[:, 1:]) / reaching[:, :1]
        return shares.mT.reshape(len(members), -1)

    def of_bags(self, values: np.ndarray, bags: Bags) -> np.ndarray:
        """Return the histogram of each bag."""
        if isinstance(bags, WholePool):
            return self.of_groups(values, np.ones((1, len(values)), bool))
        # The narrowest whole numbers that can count a bag multiply fastest.
        return bags.mean(self.one_hot(values, np.min_scalar_type(bags.sizes.max())))

    def one_hot(self, values: np.ndarray, dtype: Any = float) -> Any:
        """Mark each row's bins with ones."""
        narrow = np.min_scalar_type(self._n_bins)
        blocks = [x[1:].view(np.uint8).sum(0, narrow) for _, x in self._edges_reached(values)]
        bins, n_columns = np.hstack(blocks), self._n_columns
        if n_columns == 1 and self._n_bins <= 16:  # So few zeros are cheaper kept than skipped.
            return np.eye(self._n_bins).take(bins[0], axis=0)
        cells = (bins + self._n_bins * np.arange(n_columns, dtype=np.int32)[:, None]).T.ravel()
        starts = np.arange(0, len(cells) + 1, n_columns, dtype=np.int32)
        shape = len(values), n_columns * self._n_bins
        return sparse.csr_array((np.ones(len(cells), dtype), cells, starts), shape)

    def _edges_reached(self, values: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Compare blocks of rows with the edges; each result has shape (edges, columns, rows)."""
        step = BLOCK_BYTES // self._lower_edges.size + 8
        for start in range(0, len(values), step):
            rows = slice(start, start + step)
            yield rows, np.ascontiguousarray(values[rows].T) >= self._lower_edges
