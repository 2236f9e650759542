"""The paper's two questions for future work (section VI)."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.feature_selection import f_classif

from quantlib.quantifiers import EDX, HDX

from ..forest import Grid
from ..protocols import Protocol, get_protocol
from ..runner import Task
from ..split import Split, random_stream, split_tasks

KEPT = (1.0, 0.5, 0.25, 0.1)
TEST_ROWS = 1000
USUAL: dict[str, float] = {"features": 10, "label noise": 0, "positive share": 0.5, "training": 300}
LEVELS = {
    "features": (5, 10, 40, 160),
    "label noise": (0, 0.1, 0.2, 0.3),
    "positive share": (0.05, 0.1, 0.25, 0.5),
    "training": (50, 100, 300, 1000),
}


def selection_tasks(datasets: Sequence[str], repetitions: int, seed: int) -> list[Task]:
    """Run HDX and EDX on the features with the best F statistic in the training part."""
    return split_tasks(_select, datasets, get_protocol("as-run", repetitions=repetitions), seed)


def _select(split: Split) -> pd.DataFrame:
    varying = np.flatnonzero(np.ptp(split.X_train, axis=0))
    with np.errstate(divide="ignore"):  # A feature that separates the classes has infinite F.
        merit, _ = f_classif(split.X_train[:, varying], split.y_train)
    ranked = varying[np.argsort(-merit, kind="stable")]
    rows = []
    for kept in KEPT:
        columns = ranked[: int(np.ceil(kept * len(ranked)))]
        for method in (HDX, EDX):
            quantifier = method().fit(split.X_train[:, columns], split.y_train)
            estimates = quantifier.predict_bags(split.X_test[:, columns], split.bags)[:, 1]
            rows.append((kept, method.__name__, split.error(estimates)))
    return pd.DataFrame(rows, columns=["kept", "method", "error"])


def condition_tasks(repetitions: int, seed: int) -> list[Task]:
    """Vary one condition at a time, on simulated problems with five informative features."""
    return [
        partial(_simulate, factor, level, seed, repetition)
        for factor, levels in LEVELS.items()
        for level in levels
        for repetition in range(repetitions)
    ]


def _simulate(factor: str, level: float, seed: int, repetition: int) -> pd.DataFrame:
    conditions = USUAL | {factor: level}
    n_rows = int(conditions["training"]) + TEST_ROWS
    X, y = make_classification(
        n_rows,
        int(conditions["features"]),
        n_informative=5,
        n_redundant=0,
        weights=[1 - conditions["positive share"]],
        flip_y=2 * conditions["label noise"],  # Half of the redrawn labels stay as they were.
        random_state=random_stream(seed, "conditions", repetition).integers(2**31),
    )
    one_forest = Grid(depths=(10,), trees=(45,), leaves=(2,))
    protocol = Protocol(
        "simulated", conditions["training"] / n_rows, "uniform", 10, grid=one_forest
    )
    split = Split("simulated", X, y, protocol, seed, repetition)
    errors = {name: split.error(split.estimate(name)) for name in ("EDX", "HDX", "EDy", "HDy")}
    return pd.DataFrame([{"factor": factor, "level": level, "repetition": repetition} | errors])
