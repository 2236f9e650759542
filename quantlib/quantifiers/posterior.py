"""The posterior median of the shares, for a Gaussian likelihood and a flat prior."""

from itertools import combinations

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from .solvers import solve_quadratic

N_CHAINS = 255
MOVES_PER_CLASS = 20


def posterior_median(precision: np.ndarray) -> np.ndarray:
    """Summarise densities exp(-p·precision·p / 2) on the simplex, one per sample.

    Gibbs chains move share between two classes at a time. Each move hands out evenly spaced
    quantiles, so for two classes one move gives the exact median. All samples use the same
    fixed random numbers, so no estimate depends on which others it is computed with.
    """
    n_samples, n_classes, _ = precision.shape
    rng = np.random.default_rng(0)
    if n_classes == 2:
        quantiles, moves, start = np.array([0.5]), [(0, 1)], np.full((n_samples, 2), 0.5)
    else:
        quantiles = (np.arange(N_CHAINS) + 0.5) / N_CHAINS
        pairs = rng.permutation(list(combinations(range(n_classes), 2)))
        moves = np.resize(pairs, (max(MOVES_PER_CLASS * n_classes, len(pairs)), 2)).tolist()
        centre = np.full(n_classes, 1 / n_classes)
        start = solve_quadratic(precision, precision @ centre, centre)
    shares = np.repeat(start[:, :, None], len(quantiles), axis=2)
    for gains, loses in moves:
        along = precision[:, gains] - precision[:, loses]
        curvature = np.maximum(along[:, [gains]] - along[:, [loses]], 1e-8)
        slope = -(along[:, None] @ shares)[:, 0]
        low, high = -shares[:, gains], shares[:, loses]
        step = _truncated_normal(
            slope / curvature, curvature**-0.5, low, high, rng.permutation(quantiles)
        )
        shares[:, gains] += step
        shares[:, loses] -= step
    medians = np.median(shares, axis=2)
    return medians / medians.sum(axis=1, keepdims=True)


def _truncated_normal(
    mean: np.ndarray, sd: np.ndarray, low: np.ndarray, high: np.ndarray, quantile: np.ndarray
) -> np.ndarray:
    """Do what `scipy.stats.truncnorm.ppf` does, in a twentieth of the time."""
    side = np.where(2 * mean < low + high, -1, 1)  # Work in the lower tail, which keeps digits.
    at_low, at_high = log_ndtr(side * (low - mean) / sd), log_ndtr(side * (high - mean) / sd)
    between = np.logaddexp(np.log1p(-quantile) + at_low, np.log(quantile) + at_high)
    return np.clip(mean + side * sd * ndtri_exp(between), low, high)
