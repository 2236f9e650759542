from itertools import product

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.class_weight import compute_sample_weight

from quantlib.experiment.forest import Forest, Grid, scores_by_depth

rng = np.random.default_rng(0)
y = (rng.random(150) < 0.3).astype(int)
X = rng.normal(y[:, None], size=(150, 4)).astype(np.float32)


def test_a_tree_read_to_a_depth_stops_on_its_path():
    for tree in Forest(depth=30, trees=5, leaf=1, seed=0).grow(X, y):
        paths = tree.decision_path(X).tolil().rows
        stops = [[path[min(depth, len(path) - 1)] for path in paths] for depth in (1, 3, 30)]
        assert np.array_equal(scores_by_depth(tree, X, (1, 3, 30)), tree.value[stops, 0, 0])


def test_the_search_equals_growing_every_forest():
    # With one feature no tree draws random features, so the shortcut is exact, not just in law.
    grid, feature = Grid(depths=(1, 3, 8), trees=(3, 9), leaves=(1, 6)), X[:, :1]

    def merit(forest):
        votes = forest.held_out_scores(feature, y, 3) > 0.5
        folds = [(votes[test], y[test]) for _, test in StratifiedKFold(3).split(X, y)]
        return sum(np.sqrt(v[t == 1].mean() * (1 - v[t == 0].mean())) for v, t in folds)

    forests = [
        Forest(d, t, leaf, 7) for d, leaf, t in product(grid.depths, grid.leaves, grid.trees)
    ]
    chosen, scores = grid.search(feature, y, seed=7)
    assert chosen == max(forests, key=merit)
    assert scores == pytest.approx(chosen.held_out_scores(feature, y, 3))


def test_scores_match_gini_trees_with_balanced_weights():
    weights, draws = compute_sample_weight("balanced", y), np.random.default_rng(1)
    expected = [
        RandomForestClassifier(1, max_depth=2, bootstrap=False, random_state=seed)
        .fit(X, y, sample_weight=weights * draws.multinomial(150, np.full(150, 1 / 150)))
        .predict_proba(X)[:, 1]
        for seed in range(300)
    ]
    ours = Forest(depth=2, trees=1000, leaf=1, seed=0).scores(X, y, X)
    assert np.abs(ours - np.mean(expected, axis=0)).mean() < 0.02
