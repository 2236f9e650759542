"""Intervals for the shares in a sample: all shares that its mean evidence does not rule out."""

import numpy as np
from scipy.special import stdtr

from .moments import Moments, contrasts, noise_weights


def share_intervals(
    moments: Moments, evidence: np.ndarray, shares: np.ndarray, level: float
) -> np.ndarray:
    """Bound each class's share, given the sample's evidence and an estimate of the shares."""
    n_classes = len(shares)
    centre = moments.means.mean(axis=0)
    scale = np.sqrt(np.trace(moments.covariances.mean(axis=0))) or 1.0
    design = np.column_stack([np.ones(n_classes), (moments.means - centre) / scale])
    # Column k reads class k's share off a mean of the evidence, without bias.
    unmixing = np.linalg.pinv(design, rtol=1e-9)
    readings = np.append(1, (contrasts(evidence).mean(axis=0) - centre) / scale) @ unmixing
    slopes = unmixing[1:] / scale
    variances = np.einsum("ak,jab,bk->kj", slopes, moments.covariances, slopes)
    intervals = np.tile([0.0, 1.0], (n_classes, 1))
    for k in np.flatnonzero(np.isclose(np.diag(design @ unmixing), 1)):
        candidates = _candidates(readings[k])
        others = np.where(np.arange(n_classes) == k, 0, shares + 1e-3)
        mixtures = np.outer(1 - candidates, others / others.sum())
        mixtures[:, k] = candidates
        terms = noise_weights(mixtures, moments.counts, len(evidence)) * variances[k]
        variance = terms.sum(axis=1)
        freedom = variance**2 / (terms**2 / (moments.counts - 1)).sum(axis=1)  # Satterthwaite.
        p_values = _p_values(readings[k], candidates, variance, freedom)
        for end, inwards in enumerate([slice(None), slice(None, None, -1)]):
            rising = np.maximum.accumulate(p_values[inwards])
            intervals[k, end] = np.interp(1 - level, rising, candidates[inwards])
    return intervals


def _candidates(reading: float) -> np.ndarray:
    """Spread shares over [0, 1], each 6% further from the reading than the one before."""
    steps = np.geomspace(1e-6, 1, 240)
    return np.unique(np.clip(np.clip(reading, 0, 1) + np.concatenate([-steps, [0], steps]), 0, 1))


def _p_values(
    reading: float, candidates: np.ndarray, variance: np.ndarray, freedom: np.ndarray
) -> np.ndarray:
    """Test each share by its likelihood ratio against the best share in [0, 1].

    This is Feldman and Cousins's ordering: it keeps the level near 0 and 1, and a reading
    beyond them never gives an empty interval.
    """
    best = np.clip(reading, 0, 1)
    squared = np.abs((candidates - best) * (candidates + best - 2 * reading))
    room = np.maximum([candidates, 1 - candidates], 1e-12)
    as_extreme = np.where(squared <= room**2, np.sqrt(squared), (squared + room**2) / (2 * room))
    return stdtr(freedom, -as_extreme / np.sqrt(variance)).sum(axis=0)
