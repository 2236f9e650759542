"""How a notebook shows prose, figures, tables and sliders, alike in Jupyter and in the site."""

import io
import os
import shlex
import subprocess
import sys
from base64 import b64encode
from collections.abc import Callable, Iterable
from html import escape
from mimetypes import guess_type
from typing import Any

import pandas as pd
from IPython.display import HTML, Markdown, display
from matplotlib.figure import Figure
from PIL import Image

from quantlib import __version__
from quantlib.plots import save

SHOW_FRAME = (
    "this.closest('figure').querySelectorAll('img').forEach((frame, i) => {"
    " frame.style.display = i == this.value ? '' : 'none';"
    " if (i == this.value) this.nextSibling.value = frame.dataset.value })"
)


class Chapter:
    """Shows a notebook's results, each with an anchor, downloads, and what made it.

    The results come from the build and its `seed`, or from the stored run that `source`
    describes. A single result may name another source.
    """

    def __init__(self, *, seed: int | None = None, source: str = "") -> None:
        seeded = "no random numbers" if seed is None else f"seed {seed}"
        self.source = source or f"quantlib book; {seeded}; quantlib {__version__}"

    def text(self, markdown: str) -> None:
        """Show prose that has computed numbers in it."""
        display(Markdown(markdown))

    def figure(
        self, name: str, figure: Figure, caption: str, *, alt: str, source: str = ""
    ) -> None:
        """Show a figure, which downloads as PDF."""
        image = f'<img {_embed(f"{name}.png", "src", _render(figure, "png"))} alt="{escape(alt)}">'
        self._result(name, image, caption, source, {"pdf": _render(figure, "pdf")})

    def slider(
        self,
        name: str,
        draw: Callable[[Any], Figure],
        values: Iterable[float],
        caption: str,
        *,
        label: str,
        alt: str,
    ) -> None:
        """Show `draw(value)` under a slider. Every frame is drawn now, so no kernel is needed."""
        figures = {f"{value:.3g}": draw(value) for value in values}
        start = len(figures) // 2
        frames = "".join(
            f"<img {_embed(f'{name}-{i}.png', 'src', _render(figure, 'png'))} "
            f'alt="{escape(f"{alt} Here {label} is {value}.")}" data-value="{value}" '
            f'style="{"" if i == start else "display: none"}">'
            for i, (value, figure) in enumerate(figures.items())
        )
        value, figure = list(figures.items())[start]
        control = (
            f'<label class="slider">{escape(label)} <input type="range" min="0" '
            f'max="{len(figures) - 1}" value="{start}" autocomplete="off" '
            f'oninput="{escape(SHOW_FRAME)}"><output>{value}</output></label>'
        )
        self._result(name, frames + control, caption, "", {"pdf": _render(figure, "pdf")})

    def table(
        self,
        name: str,
        table: pd.DataFrame,
        caption: str,
        *,
        digits: int = 3,
        bold: pd.DataFrame | None = None,
        source: str = "",
    ) -> None:
        """Show a table, which downloads as CSV and LaTeX. `bold` marks the cells to stress."""

        def styled(language: str) -> Any:
            style = table.style.format(precision=digits, na_rep="–", escape=language)
            for axis in (0, 1):
                style.format_index(escape=language, axis=axis, precision=2)
                style.format_index_names(escape=language, axis=axis)
            words = table.select_dtypes(exclude="number").columns
            if language == "html" and table.columns.is_unique:
                style.set_td_classes(pd.DataFrame("words", table.index, words))
            if bold is not None:
                stressed = bold.reindex_like(table).map(
                    lambda on: "font-weight: bold" * (on is True)
                )
                style.apply(lambda _: stressed, axis=None)
            return style

        html = styled("html").to_html(table_uuid=name.replace("-", "_"))
        latex = styled("latex").to_latex(hrules=True, convert_css=True)
        inert = table.map(_inert).rename(index=_inert, columns=_inert)
        files = {"csv": inert.to_csv(float_format="%.6g").encode(), "tex": latex.encode()}
        body = html if len(table) else "<p>This run is too small for this table.</p>"
        self._result(name, f'<div class="scroll" tabindex="0">{body}</div>', caption, source, files)

    def command(self, line: str, folder: str) -> None:
        """Run a `quantlib` command in a folder, and show it with its notes and its output."""
        done = subprocess.run(
            [sys.executable, "-m", *shlex.split(line)],
            cwd=folder,
            env=os.environ | {"PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if done.returncode:
            raise ChildProcessError(done.stderr)
        self.text(f"```console\n$ {line}\n{done.stderr}{done.stdout}```")

    def _result(self, name: str, body: str, caption: str, source: str, files: dict) -> None:
        links = " · ".join(
            f'<a {_embed(f"{name}.{kind}", "href", content)} download="{name}.{kind}">'
            f"{'LaTeX' if kind == 'tex' else kind.upper()}</a>"
            for kind, content in files.items()
        )
        html = (
            f'<figure class="result" id="{name}">{body}<figcaption><p>{escape(caption)}</p>'
            f'<p class="made-by"><a href="#{name}">#{name}</a> · {links} · '
            f"{escape(source or self.source)}</p></figcaption></figure>"
        )
        display(HTML(html))


def _render(figure: Figure, kind: str) -> bytes:
    save(figure, buffer := io.BytesIO(), kind)
    if kind == "png":  # A palette cuts a page's weight to a third.
        image = Image.open(buffer).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
        image.save(buffer := io.BytesIO(), kind)
    return buffer.getvalue()


def _embed(file: str, attribute: str, content: bytes) -> str:
    """Embed a file, so that the notebook stands alone. The site moves it out again."""
    kind = guess_type(file)[0] or "text/plain"
    return f'data-file="{file}" {attribute}="data:{kind};base64,{b64encode(content).decode()}"'


def _inert(cell: Any) -> Any:
    """Keep a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@")) else cell
