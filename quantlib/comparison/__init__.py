"""Bayesian comparisons of two methods' errors, on baycomp."""

from .bayesian import correlated_t_test, hierarchical_test, signed_rank_test
from .hierarchical import ConvergenceWarning, HierarchicalPosterior

__all__ = [
    "ConvergenceWarning", "HierarchicalPosterior", "correlated_t_test", "hierarchical_test",
    "signed_rank_test",
]  # fmt: skip
