"""Plan a run of the paper's experiment, load a stored one, and check one against the other."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from quantlib.datasets import describe_datasets, resolve_dataset
from quantlib.names import resolve_name

from .folder import RunFolder, package_versions
from .protocols import PAPER_METHODS, PROTOCOLS, Protocol, get_protocol
from .runner import Task, run_in_memory
from .split import estimate_bags, resolve_method, split_tasks

STORED = Path(__file__).parent / "stored"
KEYS = ["dataset", "repetition", "bag"]
TOLERANCE = 1e-6


@dataclass(frozen=True)
class Plan:
    """Everything that decides a run's rows."""

    protocol: Protocol
    datasets: tuple[str, ...]
    methods: tuple[str, ...]
    seed: int = 0

    @classmethod
    def from_names(
        cls,
        protocol: str = "as-run",
        *,
        datasets: Sequence[str] | None = None,
        methods: Sequence[str] | None = None,
        repetitions: int | None = None,
        bags: int | None = None,
        seed: int = 0,
    ) -> "Plan":
        """Check the names; by default take all data sets, CC and the paper's six methods."""
        datasets = datasets or describe_datasets().index.tolist()
        return cls(
            get_protocol(protocol, repetitions=repetitions, bags=bags),
            tuple(dict.fromkeys(map(resolve_dataset, datasets))),
            tuple(dict.fromkeys(map(resolve_method, methods or ("CC", *PAPER_METHODS)))),
            seed,
        )

    def settings(self) -> dict[str, Any]:
        """Describe the plan for run.json."""
        return asdict(self)

    def tasks(self) -> list[Task]:
        """Load the data, and make a task of each split."""
        analyse = partial(estimate_bags, self.methods)
        return split_tasks(analyse, self.datasets, self.protocol, self.seed)

    def run(self, *, jobs: int = 1) -> pd.DataFrame:
        """Compute the estimates without storing them."""
        return run_in_memory(self.tasks(), jobs=jobs)


def find_run(source: str | Path) -> RunFolder:
    """Find the stored run of a protocol, or a run's folder."""
    if source in PROTOCOLS:
        return RunFolder(STORED / source)
    if Path(source).exists():
        return RunFolder(source)
    return RunFolder(STORED / resolve_name(str(source), PROTOCOLS, "run folder or protocol"))


def load_results(source: str | Path = "as-run") -> pd.DataFrame:
    """Load the estimates of a protocol's stored run, or of a run's folder.

    There is a row per bag: `dataset`, `repetition`, `bag`, the `true` positive share, and a
    column per method with its estimate.

    Examples
    --------
    >>> load_results("as-run").shape
    (41000, 11)
    """
    return find_run(source).read_table()


def verify(
    protocol: str, datasets: Sequence[str], repetitions: int, *, jobs: int = 1
) -> pd.DataFrame:
    """Recompute the first splits, and return each column's largest gap from the stored run."""
    if repetitions > get_protocol(protocol).repetitions:
        raise ValueError(f"The stored run has {get_protocol(protocol).repetitions} repetitions.")
    plan = Plan.from_names(protocol, datasets=datasets, repetitions=repetitions)
    fresh = plan.run(jobs=jobs).set_index(KEYS)
    stored = load_results(plan.protocol.name).set_index(KEYS).loc[fresh.index]
    return (fresh - stored).abs().groupby("dataset", sort=False).max(skipna=False)


def require_agreement(gaps: pd.DataFrame, protocol: str) -> None:
    """Raise unless every gap from :func:`verify` is within the tolerance."""
    if not (gaps <= TOLERANCE).all(axis=None):
        stored = find_run(protocol).read_record()["versions"]
        changed = {
            name: stored[name] for name, now in package_versions().items() if now != stored[name]
        }
        raise ValueError(
            f"Estimates differ from the stored run by up to {gaps.max(axis=None):.2g}. "
            + (f"It was made with other versions: {changed}." if changed else "")
        )
