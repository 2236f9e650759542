"""The least distance along a segment between two mixtures, by bracketed Newton steps."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .distances import Derivatives

MAX_STEPS = 100


def best_on_segment(
    distance: Derivatives,
    samples: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    start: float,
    guess: np.ndarray | None = None,
) -> np.ndarray:
    """Find how far from `first` to `last` each sample's distance is least.

    The answer is `start` where the distance is flat. A `guess` inside (0, 1) only saves steps.
    """
    position: Any = np.full(len(samples), start) if guess is None else guess
    pick: Callable = np.where
    every: Callable = np.ndarray.all
    if len(samples) == 1:  # Plain numbers cost far less than arrays of one.
        samples, first, last, position = samples[0], first.ravel(), last.ravel(), position[0]
        pick, every = _if_else, bool
    direction = last - first
    squared = direction * direction
    rises_at_first = np.vecdot(distance(samples, first)[0], direction) >= 0
    falls_at_last = np.vecdot(distance(samples, last)[0], direction) <= 0
    at_an_end = pick(rises_at_first, pick(falls_at_last, start, 0.0), 1.0)
    settled = rises_at_first | falls_at_last
    # Never quite 1, where rounding could empty a bin of the mixture.
    low, high = np.float64(0), np.float64(1 - 1e-15)
    for _ in range(MAX_STEPS):
        slopes, curvatures = distance(samples, first + position[..., None] * direction)
        step = np.vecdot(slopes, direction) / (np.vecdot(curvatures, squared) + 1e-300)
        newton = position - step
        # Newton's method squares the error, so a step this small leaves none that matters.
        if every(settled | (abs(step) <= 1e-5 * position * (1 - position))):
            break
        low, high = pick(step < 0, position, low), pick(step > 0, position, high)
        inside = (low <= newton) & (newton <= high) & (newton > 0)
        position = pick(inside, newton, (low + high) / 2)
    bracketed = pick(newton < low, low, pick(newton > high, high, newton))
    return np.array(pick(settled, at_an_end, bracketed), ndmin=1)


def _if_else(condition: bool, chosen: float, otherwise: float) -> float:
    return chosen if condition else otherwise
