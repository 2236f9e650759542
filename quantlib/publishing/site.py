"""Build the book: stage the sources, run the notebooks, and swap in the new site."""

import shutil
import subprocess
import sys
from pathlib import Path

import yaml
from filelock import FileLock

from .execution import execute_all, fingerprint, share_out
from .sources import find_sources, list_notebooks

MARKER = ".quantlib"  # Names the work folder, and marks a site as ours to replace.
OWN_RUN = "your-run"


def build_book(out: Path, parameters: dict[str, str], results: Path | None = None) -> Path:
    """Build the site in `out/html`, and return that path. On failure the old site stays."""
    sources, out = find_sources(), out.resolve()
    site, work = out / "html", out / MARKER
    if site.exists() and any(site.iterdir()) and not (site / MARKER).exists():
        raise FileExistsError(f"{site} holds files that are not this book. Choose another --out.")
    if results is not None:
        parameters = parameters | {"results": OWN_RUN}
    by_notebook = share_out(parameters, list_notebooks(sources))
    work.mkdir(parents=True, exist_ok=True)
    with FileLock(work / "lock"):
        stage = _stage(sources, work / "stage", results)
        execute_all(by_notebook, stage, fingerprint([stage / OWN_RUN]))
        fresh = _render(stage)
        if site.exists():
            site.rename(fresh.with_name("previous"))
        fresh.rename(site)
    return site


def _stage(sources: Path, stage: Path, results: Path | None) -> Path:
    """Copy all but the notebooks, whose executed copies stay from the last build."""
    for leftover in ("book", "_build", OWN_RUN):
        shutil.rmtree(stage / leftover, ignore_errors=True)
    shutil.copytree(sources / "book", stage / "book")
    (stage / "notebooks").mkdir(exist_ok=True)
    for executed in list_notebooks(stage):
        if not (sources / "notebooks" / executed.name).exists():
            executed.unlink()
    shutil.copyfile(sources / "_toc.yml", stage / "_toc.yml")
    config = yaml.safe_load((sources / "_config.yml").read_bytes())
    config["execute"]["execute_notebooks"] = "off"
    (stage / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")
    if results is not None:
        (stage / OWN_RUN).mkdir()
        for pattern in ("run.json", "estimates.csv.gz", "unfinished/*.json"):
            for file in results.glob(pattern):
                copy = stage / OWN_RUN / file.relative_to(results)
                copy.parent.mkdir(exist_ok=True)
                shutil.copyfile(file, copy)
    return stage


def _render(stage: Path) -> Path:
    print("Building the site...", file=sys.stderr)
    jupyter_book = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    command = [*jupyter_book, "build", ".", "-W", "-n", "--keep-going", "-q"]
    done = subprocess.run(command, cwd=stage, capture_output=True, text=True, check=False)
    if done.returncode:
        raise ChildProcessError(f"The site did not build:\n{done.stderr}")
    return stage / "_build" / "html"
