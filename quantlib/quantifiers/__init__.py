"""Estimate class shares: a representation, a distance and a solver (the paper's section III)."""

from .auto import AutoQuantifier
from .bags import draw_bags
from .base import IndistinguishableClassesWarning, Quantifier
from .counting import AC, CC, PAC, PCC, MedianSweep
from .energy import EDX, CvMy, EDy
from .errors import BagScorer, absolute_error, kl_divergence, relative_absolute_error
from .histograms import HDX, DyS, HDy
from .likelihood import EMQ, KDEy
from .mixture_check import MixtureCheck
from .scores import ScoreQuantifier

METHODS: dict[str, type[Quantifier]] = {
    method.__name__: method
    for method in (CC, AC, CvMy, EDX, EDy, HDX, HDy, PCC, PAC, EMQ, MedianSweep, DyS, KDEy)
} | {"AutoQuantifier": AutoQuantifier}

__all__ = [
    "AC", "CC", "EDX", "EMQ", "HDX", "METHODS", "PAC", "PCC", "AutoQuantifier", "BagScorer",
    "CvMy", "DyS", "EDy", "HDy", "IndistinguishableClassesWarning", "KDEy", "MedianSweep",
    "MixtureCheck", "Quantifier", "ScoreQuantifier", "absolute_error", "draw_bags",
    "kl_divergence", "relative_absolute_error",
]  # fmt: skip
