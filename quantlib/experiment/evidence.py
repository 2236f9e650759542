"""Tables I to III, computed from a run's estimates."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from quantlib.comparison import correlated_t_test, hierarchical_test
from quantlib.datasets import load_published

from .protocols import PAPER_METHODS
from .reproduction import KEYS, find_run

ROPE = 0.01
CERTAINTY = 0.95
ANALYSES = ("as published", "by split")
Pair = tuple[str, str]


def paper_pairs() -> list[Pair]:
    """List the 15 pairs of methods, in the order of Tables II and III."""
    return load_published(3).index.tolist()


def table2_limits() -> pd.DataFrame:
    """Count the printed Table I's mean differences that lie left of, in and right of the rope.

    The t-test is centred on the mean difference, so Table II can have no more verdicts of a kind.
    """
    printed, pairs = load_published(1), paper_pairs()
    gaps = np.array([printed[second] - printed[first] for first, second in pairs])
    counts = np.stack([gaps > ROPE, abs(gaps) <= ROPE, gaps < -ROPE], axis=1).sum(axis=2)
    return pd.DataFrame(counts, load_published(2).index, load_published(2).columns[:3])


class Evidence:
    """A run's errors, by bag and by split, and the paper's tables drawn from them."""

    def __init__(self, estimates: pd.DataFrame, training_share: float, source: str = "") -> None:
        indexed = estimates.set_index(KEYS)
        self.errors = indexed.drop(columns="true").sub(indexed["true"], axis=0).abs()
        self.training_share = training_share
        self.source = source  # The command, seed and version that made the run.
        self._posteriors: dict[tuple, Any] = {}

    @classmethod
    def load(cls, source: str | Path) -> "Evidence":
        """Read a protocol's stored run, or a run's folder."""
        folder = find_run(source)
        protocol = folder.read_record().get("protocol")
        if not isinstance(protocol, dict):
            raise ValueError(f"{source} holds a study, not a run of `quantlib reproduce`.")
        command = f"quantlib reproduce --protocol {protocol['name']}"
        return cls(folder.read_table(), protocol["training_share"], folder.provenance(command))

    @property
    def paper_methods(self) -> list[str]:
        """Those of the paper's six methods that the run has."""
        return [method for method in PAPER_METHODS if method in self.errors]

    @property
    def pairs(self) -> list[Pair]:
        """Those of the paper's pairs that the run can test; none, if it has too few splits."""
        splits = self.observations("by split").groupby("dataset").size()
        enough = len(splits) >= 2 and splits.max() >= 2
        return [pair for pair in paper_pairs() if enough and set(pair) <= set(self.errors)]

    @cached_property
    def by_split(self) -> pd.DataFrame:
        """The mean error of each split."""
        return self.errors.groupby(["dataset", "repetition"], sort=False).mean()

    @cached_property
    def table1(self) -> pd.DataFrame:
        """The mean error on each data set."""
        return self.by_split.groupby("dataset", sort=False).mean()

    @cached_property
    def standard_errors(self) -> pd.DataFrame:
        """The standard error of each cell of Table I, over splits."""
        return self.by_split.groupby("dataset", sort=False).sem()

    @cached_property
    def printed(self) -> pd.DataFrame:
        """The cells of the paper's Table I that the run has too."""
        return load_published(1).loc[self.table1.index, self.paper_methods]

    def beside_print(self) -> pd.DataFrame:
        """Interleave our rows of Table I with the paper's."""
        both = pd.concat({"ours": self.table1, "paper": self.printed}, names=["source"])
        return both.swaplevel().loc[self.table1.index]

    def agreement(self) -> pd.DataFrame:
        """Summarise, for each method, how our column of Table I compares with the paper's."""
        ours, printed = self.table1[self.paper_methods], self.printed
        # Two independent runs differ by √2 standard errors, and 95% of the time by twice that.
        allowed = 2 * np.sqrt(2) * self.standard_errors[self.paper_methods]
        return pd.DataFrame(
            {
                "ours": ours.mean(),
                "paper": printed.mean(),
                "gap": ours.mean() - printed.mean(),
                "correlation": ours.corrwith(printed) if len(ours) > 2 else np.nan,
                "cells within noise": ((ours - printed).abs() <= allowed).sum(),
                "cells": allowed.count(),
            }
        ).rename_axis("method")

    def observations(self, analysis: str) -> pd.DataFrame:
        """Return the errors of bags or of splits, for the data sets that have all their splits."""
        errors = {"as published": self.errors, "by split": self.by_split}[analysis]
        sizes = errors.iloc[:, 0].groupby("dataset").transform("size")
        return errors[sizes == sizes.max()]

    def table2(self, analysis: str, rope: float = ROPE) -> pd.DataFrame:
        """Count the data sets on which the correlated t-test reaches each verdict."""
        n_bags = len(self.errors) / len(self.by_split)
        rho = min(1 / n_bags, 0.5) if analysis == "as published" else 1 - self.training_share
        counts = []
        for pair in self.pairs:
            datasets = zip(*self._matrices(pair, analysis), strict=True)
            probs = np.array([correlated_t_test(*d, rho=rho, rope=rope).probs() for d in datasets])
            decided = (probs >= CERTAINTY).sum(axis=0)
            counts.append([*decided, len(probs) - decided.sum()])
        return _by_pair(counts, self.pairs, like=2)

    def posterior(self, first: str, second: str, analysis: str, **options: Any) -> Any:
        """Run the hierarchical test on one pair, once. It gets the options."""
        key = (first, second, analysis, *options.items())
        if key not in self._posteriors:
            errors = self._matrices((first, second), analysis)
            rho = 1 / errors[0].shape[1] if analysis == "as published" else 1 - self.training_share
            options = {"rho": rho, "rope": ROPE, "random_state": 0} | options
            self._posteriors[key] = hierarchical_test(*errors, **options)
        return self._posteriors[key]

    def table3(self, analysis: str, pairs: Sequence[Pair] | None = None) -> pd.DataFrame:
        """Tabulate the hierarchical test's three probabilities for each pair."""
        pairs = self.pairs if pairs is None else pairs
        return _by_pair([self.posterior(*pair, analysis).probs() for pair in pairs], pairs, like=3)

    def _matrices(self, pair: Pair, analysis: str) -> list[np.ndarray]:
        errors = self.observations(analysis)
        n_datasets = len(errors.index.unique("dataset"))
        return [errors[method].to_numpy().reshape(n_datasets, -1) for method in pair]


def _by_pair(rows: list, pairs: Sequence[Pair], *, like: int) -> pd.DataFrame:
    printed = load_published(like)
    return pd.DataFrame(
        rows, pd.MultiIndex.from_tuples(pairs, names=printed.index.names), printed.columns
    )
