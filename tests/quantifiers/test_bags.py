"""Averages and histograms over bags, at the sizes where the way of computing them changes."""

import numpy as np
import pytest
from scipy import sparse

from quantlib.quantifiers.bags import Bags, WholePool
from quantlib.quantifiers.bins import Bins


def plain_histogram(values, n_bins):
    counts = [np.histogram(column.clip(0, 1), n_bins, (0, 1))[0] for column in values.T]
    return np.concatenate(counts) / len(values)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_columns", [1, 2, 3])
@pytest.mark.parametrize("longest", [10, 40_000])
def test_means(form, n_columns, longest):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(30_000, n_columns))
    bags = [rng.integers(len(rows), size=size) for size in rng.integers(1, longest, 12)]
    expected = np.array([rows[bag].mean(axis=0) for bag in bags])
    assert Bags.check(bags, len(rows)).mean(form(rows)) == pytest.approx(expected)
    assert WholePool(len(rows)).mean(form(rows))[0] == pytest.approx(rows.mean(axis=0))


@pytest.mark.parametrize(("n_columns", "n_bins"), [(1, 2), (1, 8), (1, 300), (5, 8), (5, 256)])
def test_histograms(n_columns, n_bins):
    rng = np.random.default_rng(0)
    values = rng.uniform(-0.1, 1.1, (20_001, n_columns))
    bins = Bins(np.zeros(n_columns), np.ones(n_columns), n_bins)
    members = rng.random((3, len(values))) < 0.3
    expected = np.array([plain_histogram(values[group], n_bins) for group in members])
    bags = Bags.check(map(np.flatnonzero, members), len(values))
    assert bins.of_groups(values, members) == pytest.approx(expected)
    assert bins.of_bags(values, bags) == pytest.approx(expected)
    whole = bins.of_bags(values, WholePool(len(values)))[0]
    assert whole == pytest.approx(plain_histogram(values, n_bins))


@pytest.mark.parametrize("size", [255, 256, 65_535, 65_536])
def test_a_bag_of_one_row_overflows_no_count(size):
    bins, bags = Bins(np.zeros(2), np.ones(2), 2), Bags.check(np.zeros((1, size), np.int8), 1)
    assert bins.of_bags(np.array([[0.2, 0.7]]), bags).tolist() == [[1, 0, 0, 1]]


@pytest.mark.parametrize("form", [list, np.array])
@pytest.mark.parametrize("position", [-1, 3])
def test_the_bag_at_fault_is_named(form, position):
    with pytest.raises(ValueError, match="Bag 1 has a position outside 0 to 2"):
        Bags.check(form([[0, 1], [2, position], [1, 1]]), 3)
