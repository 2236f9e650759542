"""Run notebooks through papermill, skipping those whose inputs have not changed."""

import ast
import hashlib
import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
from ipykernel.kernelspec import write_kernel_spec
from joblib import Parallel, delayed
from tqdm import tqdm

from quantlib.names import resolve_name

from .sources import PACKAGE


def read_parameters(notebook: Any) -> dict[str, Any]:
    """Return a notebook's parameters: its defaults, overridden by what papermill injected."""
    cells = [
        cell.source
        for cell in notebook.cells
        if {"parameters", "injected-parameters"} & set(cell.metadata.get("tags", []))
    ]
    return {
        ast.unparse(statement.targets[0]): ast.literal_eval(statement.value)
        for statement in ast.parse("\n".join(cells)).body
        if isinstance(statement, ast.Assign)
    }


def share_out(given: dict[str, str], notebooks: list[Path]) -> dict[Path, dict[str, Any]]:
    """Give each notebook the parameters that it declares, refusing one that none does."""
    declared = {path: read_parameters(nbformat.read(path, 4)) for path in notebooks}
    defaults = {name: value for found in declared.values() for name, value in found.items()}
    values = {}
    for spelling, text in given.items():
        name = resolve_name(spelling, defaults, "notebook parameter")
        values[name] = _parse_like(defaults[name], name, text)
    return {path: {n: values[n] for n in found if n in values} for path, found in declared.items()}


def _parse_like(default: Any, name: str, text: str) -> Any:
    if isinstance(default, str):
        return text
    with suppress(ValueError):
        value = json.loads(text.lower())
        if type(value) is type(default) or (type(value), type(default)) == (int, float):
            return value
    raise ValueError(f"Parameter {name} takes a value like {default!r}, not {text!r}.")


def use_this_interpreter(folder: Path) -> None:
    """Make the `python3` kernel this interpreter, whichever the user has installed."""
    write_kernel_spec(folder / "kernels" / "python3", extra_arguments=["--log-level=ERROR"])
    os.environ["JUPYTER_PATH"] = str(folder)


def fingerprint(folders: Iterable[Path]) -> str:
    """Digest what any notebook may depend on: these folders and the installed packages."""
    packages = sorted(f"{package.name} {package.version}" for package in distributions())
    digest = hashlib.sha256(repr([sys.version, packages]).encode())
    for folder in [PACKAGE, *folders]:
        for file in sorted(folder.rglob("*")):
            if file.is_file() and "__pycache__" not in file.relative_to(folder).parts:
                digest.update(file.read_bytes())
    return digest.hexdigest()


def execute_all(parameters: dict[Path, dict[str, Any]], root: Path, context: str) -> None:
    """Execute each notebook into `root/notebooks`, in parallel, with `root` as its folder."""
    stale = []
    for source, values in parameters.items():
        target = root / "notebooks" / source.name
        key = hashlib.sha256(source.read_bytes() + repr([values, context]).encode()).hexdigest()
        if not target.exists() or nbformat.read(target, 4).metadata.get("fingerprint") != key:
            stale.append(delayed(_execute)(source, target, values, key))
    parallel = Parallel(-1 if len(stale) > 1 else 1, return_as="generator_unordered", batch_size=1)
    with tqdm(total=len(stale), desc="notebooks", disable=not stale) as progress:
        for name in parallel(stale):
            progress.set_postfix_str(name, refresh=False)
            progress.update()


def _execute(source: Path, target: Path, parameters: dict[str, Any], key: str) -> str:
    root = target.parents[1]
    with TemporaryDirectory(dir=root) as scratch:
        use_this_interpreter(Path(scratch))
        draft = Path(scratch, source.name)
        try:
            notebook = papermill.execute_notebook(
                source,
                draft,
                parameters,
                kernel_name="python3",
                cwd=root,
                progress_bar=False,
                request_save_on_cell_execute=False,
            )
        except papermill.PapermillExecutionError as error:
            raise ChildProcessError(
                f"{source.name} failed in cell [{error.exec_count}]: {error.ename}: {error.evalue}"
            ) from None
        except RuntimeError as error:  # The kernel died, or never started.
            raise ChildProcessError(f"{source.name} failed: {error}") from None
        # Readers download this file, so it keeps no paths or clock times.
        seconds = notebook.metadata.pop("papermill")["duration"]
        notebook.metadata.update(fingerprint=key, seconds=seconds)
        for number, cell in enumerate(notebook.cells):
            cell.id = f"cell-{number}"
            cell.metadata = {"tags": cell.metadata.tags}
            if "outputs" in cell:
                cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        nbformat.write(notebook, draft)
        draft.replace(target)
    return source.stem
