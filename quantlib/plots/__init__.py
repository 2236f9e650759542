"""Every figure. Functions draw on the `ax` that they are given, and share one style."""

from .charts import against_truth, bars, dots, lines, scatter
from .roc import cost_weights, minimum_losses, roc_curves, roc_panels, score_densities
from .shares import (
    class_histograms,
    distribution_functions,
    feature_space,
    intervals_against_truth,
    mixture,
    shares_by_group,
)
from .simplex import simplex, simplex_grid
from .style import save, subplots

__all__ = [
    "against_truth", "bars", "class_histograms", "cost_weights", "distribution_functions", "dots",
    "feature_space", "intervals_against_truth", "lines", "minimum_losses", "mixture", "roc_curves",
    "roc_panels", "save", "scatter", "score_densities", "shares_by_group", "simplex",
    "simplex_grid", "subplots",
]  # fmt: skip
