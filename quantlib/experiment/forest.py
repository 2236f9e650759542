"""The paper's random forest and its grid search, on scikit-learn's trees."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeRegressor


class Forest(NamedTuple):
    """A class-balanced random forest for labels 0 and 1.

    As in the authors' script, all forests of a split have one seed. So a fold's forest tries
    the same features at its roots as the final one, and scores much like it.
    """

    depth: int
    trees: int
    leaf: int
    seed: int

    def grow(self, X: np.ndarray, y: np.ndarray) -> Iterator:
        """Yield the trees, each on a uniform bootstrap with the classes weighted equally.

        That is what `class_weight="balanced"` meant in scikit-learn when the paper was written.
        """
        # On labels 0 and 1 squared error is half of Gini impurity, so a regression tree makes
        # the same splits, and it spares the classifier's checks on the labels.
        tree = DecisionTreeRegressor(
            max_depth=self.depth,
            min_samples_leaf=self.leaf,
            max_features="sqrt",
            random_state=np.random.RandomState(self.seed),
        )
        rng = np.random.default_rng(self.seed)
        X, targets = np.asfortranarray(X, dtype=np.float32), y.astype(float)
        balance = (len(y) / (2 * np.bincount(y)))[y]
        for _ in range(self.trees):
            weights = balance * np.bincount(rng.integers(len(y), size=len(y)), minlength=len(y))
            with config_context(skip_parameter_validation=True, assume_finite=True):
                tree.fit(X, targets, sample_weight=weights, check_input=False)
            yield tree.tree_

    def scores(self, X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
        """Train on X and y, and return the probability of class 1 for each row of X_new."""
        X_new = np.ascontiguousarray(X_new, dtype=np.float32)
        return _tidy(np.mean([tree.predict(X_new)[:, 0] for tree in self.grow(X, y)], axis=0))

    def held_out_scores(
        self, X: np.ndarray, y: np.ndarray, n_folds: int, *, reseed: bool = False
    ) -> np.ndarray:
        """Score each row by a forest that did not see it; `reseed` gives each fold a new seed."""
        scores = np.empty(len(y))
        for number, (train, test) in enumerate(_folds(y, n_folds), start=1):
            forest = self._replace(seed=self.seed + number) if reseed else self
            scores[test] = forest.scores(X[train], y[train], X[test])
        return scores


@dataclass(frozen=True)
class Grid:
    """The forests to choose among, and the folds to choose by."""

    depths: tuple[int, ...] = (1, 5, 10, 15, 20, 25, 30)
    trees: tuple[int, ...] = (9, 18, 27, 36, 45, 54, 63)
    leaves: tuple[int, ...] = (1, 2, 4, 6, 8, 10)
    folds: int = 3

    def search(self, X: np.ndarray, y: np.ndarray, seed: int) -> tuple[Forest, np.ndarray]:
        """Return the forest with the best geometric mean of tpr and tnr, and its held-out scores.

        The first k trees of a forest are a forest of k trees, and a deep tree read down to
        depth d is a tree of depth d. So one forest per leaf size and fold covers the grid.
        """
        sizes = np.array(self.trees)
        # In GridSearchCV's order, so that a tie goes to the same forest as there.
        merit = np.zeros((len(self.depths), len(self.leaves), len(sizes)))
        scores = np.empty((*merit.shape, len(y)))
        for train, test in _folds(y, self.folds):
            X_test = np.ascontiguousarray(X[test], dtype=np.float32)
            for column, leaf in enumerate(self.leaves):
                trees = Forest(max(self.depths), sizes.max(), leaf, seed).grow(X[train], y[train])
                totals = np.cumsum([scores_by_depth(t, X_test, self.depths) for t in trees], axis=0)
                scores[:, column][..., test] = _tidy(
                    totals[sizes - 1].swapaxes(0, 1) / sizes[:, None]
                )
            votes, positive = scores[..., test] > 0.5, y[test] == 1
            tpr, fpr = votes[..., positive].mean(axis=-1), votes[..., ~positive].mean(axis=-1)
            merit += np.sqrt(tpr * (1 - fpr))
        i, j, k = np.unravel_index(_tidy(merit).argmax(), merit.shape)
        return Forest(self.depths[i], self.trees[k], self.leaves[j], seed), scores[i, j, k].copy()


def scores_by_depth(tree: Any, X: np.ndarray, depths: tuple[int, ...]) -> np.ndarray:
    """Read a tree's score for each row as if it had stopped at each depth."""
    leaves, node_depths = tree.apply(X), tree.compute_node_depths() - 1
    values, nodes = tree.value[:, 0, 0], np.arange(tree.node_count)
    # Nodes are numbered depth first, so a leaf's ancestor is the last shallow node before it.
    stops = np.maximum.accumulate(nodes * (node_depths <= np.array(depths)[:, None]), axis=1)
    return values.take(stops).take(leaves, axis=1)


def _folds(y: np.ndarray, n_folds: int) -> Iterator:
    """Fold in row order, since the split has shuffled the rows already."""
    return StratifiedKFold(min(n_folds, np.bincount(y).min())).split(y, y)


def _tidy(scores: np.ndarray) -> np.ndarray:
    """Round away the last digits, which would otherwise decide ties, ranks and bin edges."""
    return scores.round(12)
