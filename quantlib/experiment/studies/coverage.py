"""Coverage and width of the intervals, and the mixture check's alarms, on fresh draws."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from quantlib.quantifiers import CC, METHODS, AutoQuantifier

from ..runner import Task
from ..split import random_stream
from .shared_scores import fit_methods

TRIALS_PER_TASK = 50
N_FEATURES = 5
USUAL = {
    "classifier": "logistic",
    "classes": 2,
    "training": 300,
    "sample": 2000,
    "rarest": 0.5,  # The last class's share in training.
    "separation": 1.5,  # Between any two class means, in standard deviations.
    "drift": 0.0,  # How far the last class has moved in the sample, away from the first.
    "trials": 1000,
}
CHANGES: list[dict[str, Any]] = [
    {},
    {"training": 100, "sample": 200},
    {"training": 100},
    {"training": 2000, "sample": 200},
    {"training": 2000},
    {"sample": 50},
    {"rarest": 0.1},
    {"separation": 0.75},
    {"separation": 3.0},
    {"classes": 3, "rarest": 0.33},
    *({"drift": drift, "trials": 200} for drift in (0.25, 0.5, 1.0)),
    *({"drift": drift, "trials": 200, "training": 2000} for drift in (0.25, 0.5, 1.0)),
    {"classifier": "stack"},
    {"classifier": "stack", "training": 100, "sample": 200},
    {"classifier": "stack", "rarest": 0.1},
    {"classifier": "stack", "separation": 3.0},
    {"classifier": "stack", "classes": 3, "rarest": 0.33},
]
SCENARIOS = [USUAL | changes for changes in CHANGES]


def draw_gaussians(
    counts: Any, separation: float, rng: np.random.Generator, drift: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Draw this many rows of each class, from unit Gaussians at the corners of a simplex."""
    y = np.repeat(np.arange(len(counts)), counts)
    corners = np.eye(len(counts), N_FEATURES) / np.sqrt(2)
    means = separation * corners
    means[-1] += drift * (corners[-1] - corners[0])
    return rng.normal(means[y]), y


def tasks(scenarios: Sequence[dict[str, Any]], seed: int) -> list[Task]:
    """Make a task of each batch of trials."""
    return [
        partial(_run_batch, scenario, seed, batch)
        for scenario in scenarios
        for batch in range(scenario["trials"] // TRIALS_PER_TASK)
    ]


def _run_batch(scenario: dict[str, Any], seed: int, batch: int) -> pd.DataFrame:
    rng = random_stream(seed, "coverage", *scenario.values(), batch)
    n_classes, n_rarest = scenario["classes"], round(scenario["rarest"] * scenario["training"])
    training = [(scenario["training"] - n_rarest) // (n_classes - 1)] * (n_classes - 1) + [n_rarest]
    on_stack = scenario["classifier"] == "stack"
    names, scorer = (["AutoQuantifier"], AutoQuantifier()) if on_stack else (list(METHODS), CC())
    rows = []
    for _ in range(TRIALS_PER_TASK):
        counts = rng.multinomial(scenario["sample"], rng.dirichlet(np.ones(n_classes)))
        X, y = draw_gaussians(training, scenario["separation"], rng)
        sample, _ = draw_gaussians(counts, scenario["separation"], rng, scenario["drift"])
        true = counts[-1] / len(sample)
        for name, quantifier, values in fit_methods(names, scorer, X, y, sample):
            low, high = quantifier.predict_interval(values)[-1]
            # All methods on one classifier's scores share one check.
            checked = name in ("AutoQuantifier", "EDX")
            p_value = quantifier.check_mixture(values).p_value if checked else np.nan
            alarms = np.heaviside([0.05 - p_value, 0.01 - p_value], 0)
            rows.append((name, low <= true <= high, high - low, *alarms))
    columns = ["method", "coverage", "width", "alarms at 5%", "alarms at 1%"]
    means = pd.DataFrame(rows, columns=columns).groupby("method", sort=False).mean()
    return means.reset_index().assign(**scenario, batch=batch)


def describe(table: pd.DataFrame) -> pd.DataFrame:
    """Add a `scenario` column that says how each row departs from the usual case."""
    factors = [factor for factor in USUAL if factor != "trials"]
    names = [
        ", ".join(f"{factor} {value}" for factor, value in row.items() if value != USUAL[factor])
        for row in table[factors].to_dict("records")
    ]
    return table.assign(scenario=[name or "usual" for name in names])
