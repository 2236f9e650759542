"""`quantlib book` and `quantlib notebooks`."""

from pathlib import Path

import click

from .output import PATH


@click.command()
@click.option(
    "--out", type=PATH, default="_build", metavar="DIR", help="The site goes in DIR/html."
)
@click.option("--results", type=PATH, metavar="DIR", help="Draw Tables I to III from your own run.")
@click.option(
    "-p",
    "parameters",
    type=(str, str),
    multiple=True,
    metavar="NAME VALUE",
    help="Set a parameter in the notebooks that have it, such as dataset or seed.",
)
def book(out: Path, results: Path | None, parameters: tuple[tuple[str, str], ...]) -> None:
    """Run the notebooks and build the site."""
    from quantlib.publishing.site import build_book

    if results is not None:
        from quantlib.experiment import Evidence, find_run

        Evidence.load(results)  # Refuse a wrong folder now, not minutes into the build.
        results = find_run(results).path
    site = build_book(out, dict(parameters), results)
    click.echo(f"Open {(site / 'index.html').as_uri()}")


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
def notebooks(folder: Path) -> None:
    """Copy the notebooks to DIR, to rerun or hand out."""
    from quantlib.publishing.sources import copy_notebooks

    click.echo(f"{copy_notebooks(folder)} notebooks are in {folder}")
