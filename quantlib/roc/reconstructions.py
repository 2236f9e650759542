"""The three ROC curves of the talk's Figure 3, reconstructed from its table of results."""

import numpy as np
import pandas as pd

from .curve import RocCurve

CORNERS = {
    "(a)": [(0, 0.5), (1, 0.5)],
    "(b)": [(0, 1 - 0.5**0.5), (0.5**0.5, 1)],
    "(c)": [(0.25, 0.75)],
}
PRINTED = pd.DataFrame(
    [[0.5, 0.75, 0.75], [0, 0.5, 0.5], [0.75, 0.75, 0.75], [0.348, 0.293, 0.288]],
    index=["AUC", "Gini", "AUCH", "H"],
    columns=list(CORNERS),
)


def curve_through(corners: list[tuple[float, float]]) -> RocCurve:
    """Make weighted scores, with equal priors, whose ROC curve joins these (fpr, tpr) points."""
    weights = np.diff([(0, 0), *corners, (1, 1)], axis=0)  # One score for each segment.
    labels, scores = np.meshgrid([0, 1], np.linspace(1, 0, len(weights)))
    return RocCurve(labels.ravel(), scores.ravel(), sample_weight=weights.ravel())


def talk_curves() -> dict[str, RocCurve]:
    """Return curves (a), (b) and (c)."""
    return {name: curve_through(corners) for name, corners in CORNERS.items()}


def talk_table() -> pd.DataFrame:
    """Compute the talk's table from the curves' scores, with Beta(2, 2).

    Examples
    --------
    >>> bool(np.allclose(talk_table(), PRINTED, atol=0.00051, rtol=0))
    True
    """
    columns = {n: [c.auc, c.gini, c.auch, c.hull.h(2, 2)] for n, c in talk_curves().items()}
    return pd.DataFrame(columns, index=PRINTED.index)
