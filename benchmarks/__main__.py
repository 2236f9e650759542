"""Run the benchmarks named on the command line, or all, and write the book's tables."""

import os
import platform
import re
import sys
import warnings
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_info, threadpool_limits

from . import commands, methods, others

OUTPUT = Path(__file__).parents[1] / "book" / "benchmarks"
BENCHMARKS = {
    "peers": methods.against_peers,
    "scaling": methods.scaling,
    "others": others.everything,
    "commands": commands.everything,
}
PACKAGES = [
    "numpy",
    "scikit-learn",
    "quapy",
    "quantificationlib",
    "mlquantify",
    "hmeasure",
    "pystan",
]


def three_digits(value: float) -> str:
    if 0 < value < 1e-3:
        return f"{value:.0e}"
    return np.format_float_positional(value, 3, fractional=False, trim="-")


def describe_machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = cpuinfo.exists() and re.search(r"model name\s*: (.*)", cpuinfo.read_text())
    blas = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    return (
        f"{model[1] if model else platform.processor()}, {os.cpu_count()} cores, "
        f"{platform.system()}, BLAS kernels for {', '.join(sorted(blas))}. "
        f"Python {platform.python_version()}, "
        + ", ".join(f"{package} {version(package)}" for package in PACKAGES)
        + ".\n"
    )


def main() -> None:
    warnings.simplefilter("ignore")  # The peers' own.
    OUTPUT.mkdir(exist_ok=True)
    for name in sys.argv[1:] or BENCHMARKS:
        with threadpool_limits(1):
            table = pd.DataFrame(BENCHMARKS[name]())
        print(table.to_string(index=False, float_format=three_digits, na_rep="–"), flush=True)
        table.to_csv(OUTPUT / f"{name}.csv", index=False, float_format=three_digits, na_rep="–")
    (OUTPUT / "machine.txt").write_text(describe_machine(), encoding="utf-8")


if __name__ == "__main__":
    main()
