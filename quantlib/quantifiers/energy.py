"""Methods that minimise the energy distance (sections III-B and IV)."""

import numpy as np
from scipy.stats import rankdata

from .bags import Bags
from .base import Quantifier
from .mean_distances import Euclidean, Manhattan
from .scores import ScoreQuantifier, count_up_to
from .solvers import solve_quadratic, two_shares


def energy_share(to_sample: np.ndarray, between: np.ndarray) -> np.ndarray:
    """Equation 12: the positive share that minimises the energy distance, before clipping.

    `to_sample[..., k]` is the mean distance from the sample to class k, and
    `between[..., k, l]` that from class k to class l.
    """
    negatives, across, positives = between[..., 0, 0], between[..., 0, 1], between[..., 1, 1]
    numerator = to_sample[..., 0] - to_sample[..., 1] - negatives + across
    return numerator / (2 * across - negatives - positives)


class _Energy(Quantifier):
    """A row is represented by its mean distance to each class (equation 10)."""

    _metric: type[Manhattan] | type[Euclidean]

    def _learn(self, values: np.ndarray) -> np.ndarray:
        self._distances = self._metric(values, self._labels)
        self._training_distances = self._distances.among_training(values)
        return self._class_means(self._training_distances)

    def _represent(self, values: np.ndarray) -> np.ndarray:
        return self._distances.to_classes(values)

    def _match(self, values: np.ndarray, bags: Bags) -> np.ndarray:
        to_sample, between = bags.mean(self._represent(values)), self.profiles_
        if len(between) == 2:
            return two_shares(energy_share(to_sample, between))
        start = self.training_shares_
        return solve_quadratic(-between, to_sample - start @ between, start)  # Equation 11.

    def _witness(self, values: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._without_self(self._training_distances), self._represent(values)

    def _without_self(self, distances: np.ndarray) -> np.ndarray:
        """Leave each training row's zero distance to itself out of its class's mean."""
        return distances * self._counts / (self._counts - np.eye(len(self._counts))[self._labels])


class EDX(_Energy):
    """Match the features by the energy distance (equation 7).

    Distances are Euclidean, so standardise features that have different units. Time grows
    with the number of pairs of rows, and more than 10¹¹ pairs are refused.

    Examples
    --------
    >>> EDX().fit([[0], [0], [1], [1]], [0, 0, 1, 1]).predict([[0], [1], [1], [1]]).round(6)
    array([0.25, 0.75])
    """

    _metric = Euclidean


class EDy(_Energy, ScoreQuantifier):
    """Match a classifier's scores by the energy distance (equations 8 to 12).

    Precomputed scores may be any real numbers. For the parameters, see
    :class:`ScoreQuantifier`.

    Examples
    --------
    >>> EDy("precomputed").fit([0.1, 0.1, 0.9, 0.9], [0, 0, 1, 1]).predict([0.1, 0.9, 0.9, 0.9])
    array([0.25, 0.75])
    """

    _metric = Manhattan
    _needs_probabilities = False


class CvMy(EDy):
    """EDy on the joint ranks of the training and sample scores (equation 13), for two classes.

    Tied scores share their mid-rank. For the parameters, see :class:`ScoreQuantifier`.

    Examples
    --------
    >>> CvMy("precomputed").fit([0.1, 0.1, 0.9, 0.9], [0, 0, 1, 1]).predict([0.1, 0.9, 0.9, 0.9])
    array([0.25, 0.75])
    """

    two_classes_only = True

    # A joint rank is a rank among the training scores plus a rank among the bag's. Both rise
    # with the score, so each mean distance is the sum of two: the first is the same for all
    # bags, and the second follows from the distribution functions at the bag's scores.

    def _learn(self, values: np.ndarray) -> np.ndarray:
        self._levels, level, self._passed = count_up_to(values[:, 0], self._labels)
        total = self._passed.sum(axis=0)
        return super()._learn(((total[:-1] + total[1:]) / 2)[level, None])

    def _match(self, values: np.ndarray, bags: Bags) -> np.ndarray:
        distinct, bags = bags.over_distinct(values[:, 0])
        # Training rows of each class below each score, and up to it: (2 sides, 2 classes, scores).
        sides = [self._levels.searchsorted(distinct, side) for side in ("left", "right")]
        passed = np.array([self._passed.take(side, axis=1) for side in sides])
        by_training_rank = self._represent(passed.sum(axis=(0, 1))[:, None] / 2).T
        cdfs = passed / self._counts[:, None]
        # Two rows are as far apart, in the bag's ranks, as the bag has rows between them.
        first, second = cdfs[:, :, None], cdfs[:, None]
        lies_between = (first + second - 2 * first * second).mean(axis=0).reshape(4, -1)
        table = np.vstack([by_training_rank, lies_between, *cdfs]).T

        def mean_distances(rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
            under, up_to = rows[:, 6:8], rows[:, 8:]
            bag_up_to = counts.cumsum(axis=1)
            sizes = bag_up_to[:, -1:]
            both = (bag_up_to * counts) @ (under + up_to) - np.square(counts) @ under
            means = counts @ rows / sizes
            by_bag_rank = 0.5 + (means[:, 6:8] + means[:, 8:]) / 2 - both / sizes**2
            return np.hstack([means[:, :2], by_bag_rank, means[:, 2:6]])

        by_training, by_bag, between = np.hsplit(bags.map(mean_distances, table), [2, 4])
        sizes = bags.sizes[:, None]
        between = self.profiles_ + (sizes * between).reshape(-1, 2, 2)
        return two_shares(energy_share(by_training + sizes * by_bag, between))

    def _witness(self, values: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ranks = rankdata(np.vstack([self._values, values]), axis=0)
        training, sample = np.split(ranks, [len(self._values)])
        distances = Manhattan(training, self._labels)
        return self._without_self(distances.to_classes(training)), distances.to_classes(sample)
