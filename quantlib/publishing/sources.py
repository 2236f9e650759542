"""Where the book's sources are, and how to hand its notebooks out."""

import shutil
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def find_sources() -> Path:
    """Return the checkout that we are in, or else the sources installed with the package."""
    for root in (Path.cwd(), PACKAGE / "_sources", PACKAGE.parent):
        if all((root / part).exists() for part in ("_config.yml", "_toc.yml", "notebooks", "book")):
            return root
    raise FileNotFoundError("The book's sources are missing. Install the package again.")


def list_notebooks(root: Path) -> list[Path]:
    """List the notebooks under a root of sources, in the book's order."""
    return sorted((root / "notebooks").glob("*.ipynb"))


def copy_notebooks(folder: Path) -> int:
    """Copy every notebook, or none if that would overwrite an edited one. Return how many."""
    copies = {folder / source.name: source for source in list_notebooks(find_sources())}
    edited = [
        copy.name
        for copy, source in copies.items()
        if copy.exists() and copy.read_bytes() != source.read_bytes()
    ]
    if edited:
        raise FileExistsError(f"{folder} has edited notebooks, so nothing was copied: {edited}.")
    folder.mkdir(parents=True, exist_ok=True)
    for copy, source in copies.items():
        if not copy.exists():
            shutil.copyfile(source, copy)
    return len(copies)
