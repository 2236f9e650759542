"""How far a sample's mean evidence strays, by chance, from the mixture of the class means."""

from typing import NamedTuple

import numpy as np

# This much of each class is supposed to look like another class, so that a classifier with
# no mistake in training is not taken for one that can make none.
UNSEEN_ROWS = 0.5


def relative_likelihood(likelihoods: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Divide each row's class likelihoods by that of the mixture, kept off the corners."""
    likelihoods = likelihoods + 1e-100
    return likelihoods / (likelihoods @ (0.8 * shares + 0.2 / len(shares)))[:, None]


def contrasts(evidence: np.ndarray) -> np.ndarray:
    """Take the evidence for each class against the first, since only differences count."""
    return evidence[..., 1:] - evidence[..., :1]


def noise_weights(shares: np.ndarray, counts: np.ndarray, sample_size: int) -> np.ndarray:
    """Weigh each class's variance: p²/n from its training rows, and p/m from the sample's."""
    return shares**2 / counts + shares / sample_size


class Moments(NamedTuple):
    """The mean and covariance of the evidence's contrasts within each training class."""

    means: np.ndarray
    covariances: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, evidence: np.ndarray, labels: np.ndarray) -> "Moments":
        """Summarise held-out evidence of shape (rows, classes)."""
        counts, by_term = np.bincount(labels), contrasts(evidence).T
        groups = [by_term.compress(labels == k, axis=1) for k in range(len(counts))]
        means = np.array([group.mean(axis=1) for group in groups])
        centred = [group - mean[:, None] for group, mean in zip(groups, means, strict=True)]
        scatter = np.array([group @ group.T for group in centred])
        gaps = means - means[:, None]
        unseen = UNSEEN_ROWS * gaps.mT @ gaps / (len(counts) - 1)
        sizes = counts[:, None, None]
        return cls(means, scatter / (sizes - 1) + unseen / sizes, counts)
