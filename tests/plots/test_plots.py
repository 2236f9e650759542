import io

import matplotlib as mpl
import numpy as np
import pytest
from baycomp.multiple import Posterior

from quantlib import RocCurve, plots


def test_each_corner_of_a_simplex_is_its_own_method():
    _, ax = plots.subplots()
    plots.simplex(ax, Posterior(np.tile([0.9, 0.05, 0.05], (10, 1))), ("good", "poor"))
    (cloud,) = ax.collections[0].get_offsets()
    nearest = min(ax.texts, key=lambda text: np.linalg.norm(cloud - text.get_position()))
    assert nearest.get_text() == "good\n1.000"


@pytest.mark.parametrize("kind", ["png", "pdf"])
def test_figures_repeat_and_leave_the_settings_alone(kind):
    settings, files = dict(mpl.rcParams), [io.BytesIO(), io.BytesIO()]
    for file in files:
        figure = plots.roc_panels({r"_$\nonsense$": RocCurve([0, 1, 0], [1, 2, 3])}, (2, 2))
        plots.save(figure, file, kind)
    assert figure.axes[0].get_legend().texts[0].get_text() == r"_$\nonsense$"
    assert files[0].getvalue() == files[1].getvalue()
    assert dict(mpl.rcParams) == settings
