"""Results go to standard output; notes and warnings go to standard error."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import pandas as pd


def _check_plot(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise click.ClickException(f"The plot {path} must end in .png, .pdf or .svg.")
    if path and not path.parent.is_dir():
        raise click.ClickException(f"There is no folder {path.parent} for the plot.")
    return path


PATH = click.Path(path_type=Path)
plot_option = click.option(
    "--plot", type=PATH, metavar="PNG", callback=_check_plot, help="Also draw the result."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print a list of records.")


def note(message: str) -> None:
    """Say what was done with the input."""
    click.echo(f"Note: {message}", err=True)


def warn(message: str) -> None:
    """Say why the result may not be trusted."""
    click.echo(f"Warning: {message}", err=True)


def print_table(table: "pd.DataFrame", *, as_json: bool = False) -> None:
    """Print a table for people, or as JSON records."""
    if as_json:
        click.echo(json.dumps(table.to_dict("records"), indent=2))
    else:
        shown = table.map(_printable)
        click.echo(shown.to_string(index=False, float_format="{:.4f}".format, na_rep="-"))


def _printable(cell: Any) -> Any:
    """Keep a control character in a user's name from reaching the terminal."""
    return repr(cell)[1:-1] if isinstance(cell, str) and not cell.isprintable() else cell
