"""`quantlib reproduce`, `quantlib verify` and `quantlib study`."""

from pathlib import Path
from typing import Any

import click

from .output import PATH, print_table


def _split_names(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    return None if text is None else [name.strip() for name in text.split(",")]


COUNT = click.IntRange(min=1)
NAMES: dict[str, Any] = {"callback": _split_names, "metavar": "A,B"}
out_option = click.option(
    "--out", type=PATH, required=True, metavar="DIR", help="The run's folder."
)
protocol_option = click.option("--protocol", default="as-run", help="as-run or as-written.")
jobs_option = click.option("--jobs", default=-1, help="Worker processes; -1 is one per core.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Run on a Dask cluster.")


@click.command()
@out_option
@protocol_option
@click.option("--datasets", **NAMES, help="Rows of Table I.  [default: all 41]")
@click.option("--methods", **NAMES, help="Methods.  [default: CC and the paper's six]")
@click.option("--repetitions", type=COUNT, help="Splits of each data set.  [default: 20]")
@click.option("--bags", type=COUNT, help="Bags from each split.  [default: 50]")
@click.option("--seed", default=0, help="Seed of the splits, bags and forests.")
@jobs_option
@scheduler_option
def reproduce(out: Path, jobs: int, scheduler: str | None, **names: Any) -> None:
    """Run the paper's experiment, and print its rows beside the paper's.

    If it is interrupted, the same command resumes it.
    """
    from quantlib.experiment import Evidence, Plan
    from quantlib.experiment.folder import RunFolder
    from quantlib.experiment.runner import run_into

    plan = Plan.from_names(**names)
    estimates = run_into(
        RunFolder(out), plan.settings(), plan.tasks(), jobs=jobs, scheduler=scheduler
    )
    print_table(Evidence(estimates, plan.protocol.training_share).beside_print().reset_index())


@click.command()
@protocol_option
@click.option("--datasets", **NAMES, help="Rows of Table I.  [default: the ten with no download]")
@click.option("--repetitions", type=COUNT, default=2, help="Splits of each data set.")
@jobs_option
def verify(protocol: str, datasets: list[str] | None, repetitions: int, jobs: int) -> None:
    """Recompute part of a stored run, and compare the estimates."""
    from quantlib.datasets import embedded_datasets
    from quantlib.experiment import reproduction

    gaps = reproduction.verify(protocol, datasets or embedded_datasets(), repetitions, jobs=jobs)
    print_table(gaps.map("{:.0e}".format).reset_index())
    reproduction.require_agreement(gaps, protocol)
    click.echo(f"Every estimate is within {reproduction.TOLERANCE:.0e} of the stored run.")


@click.command()
@click.argument("name")
@out_option
@jobs_option
@scheduler_option
def study(name: str, out: Path, jobs: int, scheduler: str | None) -> None:
    """Regenerate one of the book's stored studies.

    NAME is all-methods, forest-variants, stan, classifiers, reversals, coverage, fresh-data,
    selection or conditions. If it is interrupted, the same command resumes it.
    """
    from quantlib.experiment import STUDIES
    from quantlib.experiment.folder import RunFolder
    from quantlib.experiment.runner import run_into
    from quantlib.names import resolve_name

    chosen = STUDIES[resolve_name(name, STUDIES, "study")]
    table = run_into(
        RunFolder(out), chosen.settings, chosen.tasks(), jobs=jobs, scheduler=scheduler
    )
    click.echo(f"{len(table):,} rows are in {out}")
