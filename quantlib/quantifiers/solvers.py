"""Equation 4: minimise a distance over the class shares, for many samples at once.

`profiles` has a row per class and `samples` a row per sample. Each solver returns a row of
shares per sample. Where the distance cannot choose, the exact ones stay near `start`.
"""

import numpy as np
from scipy.optimize import nnls

from .distances import Derivatives, hellinger_distance
from .line_search import MAX_STEPS, best_on_segment

GRID = np.linspace(0, 1, 1001)


def two_shares(positive: np.ndarray) -> np.ndarray:
    """Clip shares of the positive class to [0, 1], and put the negative's beside them."""
    shares = np.empty((len(positive), 2))
    shares[:, 1] = np.minimum(np.maximum(positive, 0), 1)
    shares[:, 0] = 1 - shares[:, 1]
    return shares


def solve_quadratic(hessian: np.ndarray, gradients: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Minimise quadratics over the simplex exactly, given their gradients at `start`."""
    identity = np.eye(gradients.shape[1])
    centring = identity - 1 / len(identity)
    scale = np.abs(hessian).max(axis=(-2, -1), keepdims=True) + 1e-300
    # Adding a constant changes nothing on the simplex; the ridge only breaks ties.
    root = np.linalg.cholesky(centring @ (hessian / scale) @ centring + 1 + 1e-11 * identity)
    pull = np.linalg.solve(root, (gradients @ centring)[..., None] / scale)
    corners = root.mT @ (identity - start[..., None]) + pull
    # The answer is the point nearest the origin in the hull of the corners, and that is a
    # rescaled non-negative least squares fit (Lawson and Hanson's least-distance problem).
    systems = np.concatenate([corners, np.ones((len(corners), 1, len(identity)))], axis=1)
    target = np.append(np.zeros(len(identity)), 1)
    shares = np.array([nnls(system, target, maxiter=100 * len(target))[0] for system in systems])
    return shares / shares.sum(axis=1, keepdims=True)


def solve_exact(
    distance: Derivatives,
    profiles: np.ndarray,
    samples: np.ndarray,
    start: np.ndarray,
    *,
    histograms: bool = False,
) -> np.ndarray:
    """Minimise a convex sum of terms over the simplex, by Newton's method."""
    profiles = np.maximum(profiles, 1e-100, order="C")  # Keeps slopes finite in an empty bin.
    if len(profiles) == 2:
        first, last = profiles[0], profiles[1]
        guess = _least_squares(samples, first, last) if histograms else None
        return two_shares(best_on_segment(distance, samples, first, last, start[1], guess))
    shares = np.tile(start, (len(samples), 1))
    moving = np.arange(len(samples))
    for _ in range(MAX_STEPS):
        current, sample = shares[moving], samples[moving]
        mixture = current @ profiles
        slope, curvature = distance(sample, mixture)
        hessians = (profiles * curvature[:, None]) @ profiles.T
        target = solve_quadratic(hessians, slope @ profiles.T, current)
        reach = best_on_segment(distance, sample, mixture, target @ profiles, 0.9)[:, None]
        # So close to the minimum rounding blinds the line search, and Newton's step is exact.
        last_step = np.abs(target - current).max(axis=1) < 1e-7
        reach[last_step] = 1
        shares[moving] = (1 - reach) * current + reach * target
        moving = moving[~last_step & (reach[:, 0] > 0)]
        if not len(moving):
            break
    return shares


def _least_squares(samples: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Guess the share of the last histogram by a weighted fit, which halves Newton's steps."""
    direction = last - first
    weights = direction / (first + last)
    guess = (samples - first) @ weights / (direction @ weights + 1e-300)
    return np.minimum(np.maximum(guess, 0.002), 0.998)


def solve_with_cvxpy(profiles: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Solve equation 6 as the paper does, with a convex modelling library."""
    import cvxpy as cp

    occupied = profiles.any(axis=0)
    shares = cp.Variable(len(profiles), nonneg=True)
    root_sample = cp.Parameter(int(occupied.sum()), nonneg=True)
    coefficient = root_sample @ cp.sqrt(profiles[:, occupied].T @ shares)
    problem = cp.Problem(cp.Minimize(1 - coefficient), [cp.sum(shares) == 1])
    solutions = np.empty((len(samples), len(profiles)))
    for sample, solution in zip(samples, solutions, strict=True):
        root_sample.value = np.sqrt(sample[occupied])
        problem.solve(solver=cp.CLARABEL)
        if shares.value is None:
            raise RuntimeError(f"cvxpy did not solve equation 6: {problem.status}.")
        solution[:] = np.maximum(shares.value, 0)
    return solutions / solutions.sum(axis=1, keepdims=True)


def solve_on_grid(profiles: np.ndarray, samples: np.ndarray, n_bins: int) -> np.ndarray:
    """Solve equation 5 by linear search, in steps of 0.001."""
    mixtures = (two_shares(GRID) @ profiles).reshape(len(GRID), -1, n_bins)
    best = [hellinger_distance(sample.reshape(-1, n_bins), mixtures).argmin() for sample in samples]
    return two_shares(GRID[best])
