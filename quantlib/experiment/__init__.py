"""The paper's experiment: protocols, the forest search, the runner and the stored results."""

from .evidence import ANALYSES, Evidence
from .protocols import PAPER_METHODS, PROTOCOLS, Protocol, get_protocol
from .reproduction import Plan, find_run, load_results, verify
from .split import Split
from .studies import STUDIES, load_study, study_source

__all__ = [
    "ANALYSES", "PAPER_METHODS", "PROTOCOLS", "STUDIES", "Evidence", "Plan", "Protocol", "Split",
    "find_run", "get_protocol", "load_results", "load_study", "study_source", "verify",
]  # fmt: skip
