"""AutoQuantifier's classifier: five learners, cross-fitted, calibrated and stacked."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import laplacian_kernel, rbf_kernel
from sklearn.preprocessing import QuantileTransformer, StandardScaler
from sklearn.utils import gen_batches
from threadpoolctl import threadpool_limits

from .calibration import Calibration
from .learners import FoldMean, Folds, KernelMachine, balanced_subset, kernel_ridge, support_vectors

SVM_ROWS = 3000
RIDGE_ROWS = 1200
DENSE_COLUMNS, DENSE_CELLS = 100, 3 * 10**7
SHRINKAGE = 3.0


class Stack:
    """A classifier for labels 0, 1, ..., with probabilities calibrated for the training shares."""

    def fit_held_out(
        self, X: Any, labels: np.ndarray, folds: Folds, rng: np.random.Generator
    ) -> np.ndarray:
        """Fit, and return the out-of-fold probabilities of the training rows."""
        counts = np.bincount(labels)
        equal = np.full(len(counts), 1 / len(counts))
        # Trees this small gain little from threads, and one thread repeats exactly.
        with threadpool_limits(1):
            self._fit_views(X)
            self._models, logits = zip(*self._fit_learners(X, labels, folds, rng), strict=True)
            held_out = np.array(logits)
            scales = np.concatenate(
                [Calibration.fit(z[None], labels, equal).weights for z in logits]
            )
            joint = Calibration.fit(held_out * scales[:, None, None], labels, equal, SHRINKAGE)
        self._calibration = Calibration(joint.weights * scales, joint.offsets + np.log(counts))
        return softmax(self._calibration.apply(held_out), axis=1)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class for each row."""
        blocks = []
        with threadpool_limits(1):
            for rows in gen_batches(X.shape[0], 50_000):
                pairs = zip(self._models, self._views(X[rows]), strict=True)
                blocks.append(self._calibration.apply(np.array([m.logits(x) for m, x in pairs])))
        return softmax(np.vstack(blocks), axis=1)

    def _fit_learners(
        self, X: Any, labels: np.ndarray, folds: Folds, rng: np.random.Generator
    ) -> list[tuple[Any, np.ndarray]]:
        spread = (self._scaler.var_ / self._scaler.scale_**2).sum() or 1
        n_dense = len(self._dense_columns)
        boosting = HistGradientBoostingClassifier(
            max_iter=60,
            max_leaf_nodes=12,
            min_samples_leaf=int(np.clip(len(labels) // 20, 2, 20)),
            early_stopping=False,
            random_state=int(rng.integers(2**31)),
        )
        svm = partial(rbf_kernel, gamma=1 / spread), support_vectors
        ridge = partial(laplacian_kernel, gamma=1 / n_dense), kernel_ridge
        learners: list[Callable] = [
            partial(FoldMean.fit, LogisticRegression(max_iter=1000)),
            partial(KernelMachine.fit, *svm, balanced_subset(labels, SVM_ROWS, rng)),
            partial(FoldMean.fit, boosting),
            partial(KernelMachine.fit, *ridge, balanced_subset(labels, RIDGE_ROWS, rng)),
            # Heavily penalised and blind to outliers: the best guess when the signal is weak.
            partial(FoldMean.fit, LogisticRegression(C=1 / n_dense, max_iter=1000)),
        ]
        views = self._views(X)
        return [fit(view, labels, folds) for fit, view in zip(learners, views, strict=True)]

    def _fit_views(self, X: Any) -> None:
        self._scaler = scaler = StandardScaler(with_mean=not sparse.issparse(X)).fit(X)
        # A column that was constant in training says nothing, whatever it holds later.
        varies = scaler.var_ > (1e-12 * scaler.mean_) ** 2
        # Standardising would blow up rare words, so sparse columns only ever shrink.
        floor = 1 if sparse.issparse(X) else 0
        scaler.scale_ = np.where(varies, np.maximum(scaler.scale_, floor), np.inf)
        self._dense_columns = np.flatnonzero(varies) if varies.any() else np.array([0])
        if sparse.issparse(X):  # Only the fullest columns of a sparse matrix are made dense.
            filled = np.bincount(X.indices, minlength=X.shape[1])[self._dense_columns]
            n_dense = np.clip(DENSE_CELLS // X.shape[0], 1, DENSE_COLUMNS)
            fullest = np.argsort(-filled, kind="stable")[:n_dense]
            self._dense_columns = self._dense_columns[fullest]
        self._ranker = QuantileTransformer(n_quantiles=min(X.shape[0], 200), random_state=0)
        self._rank_scaler = StandardScaler()
        self._rank_scaler.fit(self._ranker.fit_transform(self._dense(scaler.transform(X))))

    def _views(self, X: Any) -> list:
        """Return X as each learner reads it: standardised, binned, dense, or as ranks."""
        scaled = self._scaler.transform(X)
        dense = self._dense(scaled)
        ranks = self._ranker.transform(dense)
        # Given more than 255 values and class weights, the trees spend seconds on binning.
        binned = np.rint(254 * ranks)
        return [scaled, scaled, binned, dense, self._rank_scaler.transform(ranks)]

    def _dense(self, X: Any) -> np.ndarray:
        columns = self._dense_columns
        return X[:, columns].toarray() if sparse.issparse(X) else X.take(columns, axis=1)
