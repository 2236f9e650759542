"""Distances between a sample and a mixture that are sums over bins or rows.

The exact solver needs only each term's slope and curvature with respect to the mixture.
"""

from collections.abc import Callable

import numpy as np

Derivatives = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def hellinger_distance(sample: np.ndarray, mixture: np.ndarray) -> np.ndarray:
    """Equation 5: the mean over features of the distance between histograms.

    The last two axes are features and bins.
    """
    return np.linalg.norm(np.sqrt(sample) - np.sqrt(mixture), axis=-1).mean(axis=-1)


def bhattacharyya(sample: np.ndarray, mixture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Differentiate a term of equation 6, -sqrt(sample * mixture)."""
    slope = -0.5 * np.sqrt(sample / mixture)
    return slope, -0.5 * slope / mixture


def topsoe(sample: np.ndarray, mixture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Differentiate a term of Topsøe's distance, less a constant that sums to zero."""
    total = sample + mixture
    return np.log(mixture / total), sample / (mixture * total)


def log_loss(sample: np.ndarray, mixture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Differentiate a term of the negative log-likelihood, -sample * log(mixture)."""
    inverse = -1 / mixture
    slope = sample * inverse
    return slope, slope * inverse
