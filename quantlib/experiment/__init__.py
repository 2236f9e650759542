"""The paper's experiment: protocols, the forest search, the runner and the stored results."""

from .protocols import PAPER_METHODS, PROTOCOLS, Protocol, get_protocol
from .reproduction import Plan, find_run, load_results, verify
from .split import Split

__all__ = [
    "PAPER_METHODS", "PROTOCOLS", "Plan", "Protocol", "Split", "find_run", "get_protocol",
    "load_results", "verify",
]  # fmt: skip
