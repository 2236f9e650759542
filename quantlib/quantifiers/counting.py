"""Methods that count a classifier's answers, and those that correct the count (section II)."""

from typing import Any

import numpy as np

from .bags import Bags
from .scores import ScoreQuantifier, count_up_to, per_class
from .solvers import solve_quadratic, two_shares


def adjust_count(count: Any, tpr: Any, fpr: Any) -> Any:
    """Equation 2: the positive share at which a classifier would give this count."""
    return (count - fpr) / (tpr - fpr)


class _Votes(ScoreQuantifier):
    """A row votes for its likeliest class, or divides its vote by its probabilities.

    For two classes only the positive vote is kept.
    """

    _divides_votes = False

    def _represent(self, values: np.ndarray) -> np.ndarray:
        if self._divides_votes:
            return values
        if values.shape[1] == 1:
            return (values > 0.5).astype(float)
        return np.eye(values.shape[1])[values.argmax(axis=1)]

    def _witness(self, values: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return per_class(self._represent(self._values)), per_class(self._represent(values))


class _Count(_Votes):
    """The sample's mean vote."""

    def _match(self, values: np.ndarray, bags: Bags) -> np.ndarray:
        counts = bags.mean(self._represent(values))
        if len(self.classes_) == 2:
            return two_shares(counts[:, 0])
        return counts / counts.sum(axis=1, keepdims=True)

    def _find_alike(self) -> None:
        """A plain count solves for nothing, so it is defined for any classes."""


class _Adjusted(_Votes):
    """The mixture of the classes' mean votes that is nearest the sample's (equation 1)."""

    def _match(self, values: np.ndarray, bags: Bags) -> np.ndarray:
        counts, rates = bags.mean(self._represent(values)), self.profiles_
        if len(rates) == 2:
            return two_shares(adjust_count(counts[:, 0], tpr=rates[1, 0], fpr=rates[0, 0]))
        start = self.training_shares_
        return solve_quadratic(rates @ rates.T, (start @ rates - counts) @ rates.T, start)


class CC(_Count):
    """Classify and count: the share of rows that the classifier puts in each class.

    It is biased towards the training shares, and its interval is AC's, stretched to reach
    the count. For the parameters, see :class:`ScoreQuantifier`.

    Examples
    --------
    >>> CC("precomputed").fit([0.1, 0.2, 0.8, 0.9], [0, 0, 1, 1]).predict([0.3, 0.6, 0.7, 0.9])
    array([0.25, 0.75])
    """


class AC(_Adjusted):
    """Adjusted count: CC corrected by the classifier's error rates (equation 2).

    With more than two classes it is least squares on the simplex. For the parameters, see
    :class:`ScoreQuantifier`.

    Examples
    --------
    >>> ac = AC("precomputed").fit([0.1, 0.2, 0.4, 0.9], [0, 0, 1, 1])  # tpr 0.5, fpr 0
    >>> ac.predict([0.1, 0.2, 0.4, 0.9])
    array([0.5, 0.5])
    """


class PCC(_Count):
    """Probabilistic classify and count: the mean probability of each class.

    It is biased towards the training shares, and its interval is PAC's, stretched to reach
    the mean. For the parameters, see :class:`ScoreQuantifier`.

    Examples
    --------
    >>> PCC("precomputed").fit([0.1, 0.2, 0.8, 0.9], [0, 0, 1, 1]).predict([0.6, 0.8])
    array([0.3, 0.7])
    """

    _divides_votes = _trusts_probabilities = True


class PAC(_Adjusted):
    """Probabilistic adjusted count: equation 2 with mean probabilities in place of counts.

    For the parameters, see :class:`ScoreQuantifier`.

    Examples
    --------
    >>> PAC("precomputed").fit([0.1, 0.3, 0.7, 0.9], [0, 0, 1, 1]).predict([0.6, 0.7])
    array([0.25, 0.75])
    """

    _divides_votes = True


class MedianSweep(ScoreQuantifier):
    """The median of AC's estimates over all thresholds, for two classes.

    A threshold lies between each two neighbouring training scores. Those where tpr and fpr
    differ by 0.25 or less are left out, unless none is better. For the parameters, see
    :class:`ScoreQuantifier`.

    Examples
    --------
    >>> sweep = MedianSweep("precomputed").fit([0.1, 0.2, 0.8, 0.9], [0, 0, 1, 1])
    >>> sweep.predict([0.1, 0.2, 0.8, 0.8, 0.8, 0.9, 0.9, 0.9])
    array([0.25, 0.75])
    """

    two_classes_only = True
    _needs_probabilities = False

    def _learn(self, values: np.ndarray) -> np.ndarray:
        distinct, _, passed = count_up_to(values[:, 0], self._labels)
        rates = 1 - passed[:, 1:] / self._counts[:, None]
        gap = np.abs(rates[1] - rates[0])
        usable = np.flatnonzero(gap > (0.25 if gap.max() > 0.25 else 1e-12))
        self.thresholds_ = (distinct[usable] + distinct[usable + 1]) / 2
        return rates[:, usable] if len(usable) else rates

    def _match(self, values: np.ndarray, bags: Bags) -> np.ndarray:
        fpr, tpr = self.profiles_

        def sweep(scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
            passed = np.cumulative_sum(counts, axis=1, include_initial=True)
            below = passed.take(scores.searchsorted(self.thresholds_, "right"), axis=1)
            estimates = adjust_count(1 - below / passed[:, -1:], tpr, fpr)
            estimates.sort()  # Faster than np.median.
            return (estimates[:, len(tpr) // 2] + estimates[:, (len(tpr) - 1) // 2]) / 2

        in_order, bags = bags.over_sorted(values[:, 0])
        return two_shares(bags.map(sweep, in_order))

    def _witness(self, values: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        def thresholds_passed(scores: np.ndarray) -> np.ndarray:
            return per_class(self.thresholds_.searchsorted(scores).astype(float))

        return thresholds_passed(self._values), thresholds_passed(values)
