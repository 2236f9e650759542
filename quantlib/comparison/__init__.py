"""Bayesian comparisons of two methods' errors, on baycomp."""

from .hierarchical import ConvergenceWarning, HierarchicalPosterior
from .bayesian import correlated_t_test, hierarchical_test, signed_rank_test

__all__ = [
    "ConvergenceWarning", "HierarchicalPosterior", "correlated_t_test", "hierarchical_test",
    "signed_rank_test",
]  # fmt: skip
