"""AutoQuantifier's classifier: three learners, cross-fitted, calibrated and stacked."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils import check_array, gen_batches
from sklearn.utils.class_weight import compute_sample_weight
from threadpoolctl import threadpool_limits

from .calibration import Calibration, as_logits

Folds = list[tuple[np.ndarray, np.ndarray]]

SVM_ROWS = 3000  # The exact SVM's cost grows faster than the square of its rows.
BOOSTED_COLUMNS = 300
THREADED_ROWS = 20_000  # On fewer rows, threads cost more than they save.
SHRINKAGE = 5.0


class Stack:
    """A linear model, an RBF SVM and boosted trees, each trained once per fold.

    A training row is scored by the fold that held it out, and a new row by the mean of all.
    Labels are 0, 1, ...; probabilities are calibrated for the training shares.
    """

    def fit_held_out(
        self, X: Any, labels: np.ndarray, folds: Folds, rng: np.random.Generator
    ) -> np.ndarray:
        """Fit, and return the out-of-fold probabilities of the training rows."""
        X = _as_matrix(X)
        self._scaler = _fit_scaler(X)
        X = self._scaler.transform(X)
        counts = np.bincount(labels)
        equal = np.full(len(counts), 1 / len(counts))
        with threadpool_limits(1 if len(labels) < THREADED_ROWS else None):
            self._learners = [kind(X, labels, folds, rng) for kind in (_Linear, _Kernel, _Boosted)]
            held_out = np.array([vars(learner).pop("held_out") for learner in self._learners])
            each = [Calibration.fit(logits[None], labels, equal) for logits in held_out]
            scales = np.concatenate([calibration.weights for calibration in each])
            joint = Calibration.fit(held_out * scales[:, None, None], labels, equal, SHRINKAGE)
        self._calibration = Calibration(joint.weights * scales, joint.offsets + np.log(counts))
        return softmax(self._calibration.apply(held_out), axis=1)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class for each row."""
        X = self._scaler.transform(_as_matrix(X))
        with threadpool_limits(1 if X.shape[0] < THREADED_ROWS else None):
            logits = np.array([learner.logits(X) for learner in self._learners])
        return softmax(self._calibration.apply(logits), axis=1)


def _as_matrix(X: Any) -> Any:
    X = check_array(X, accept_sparse="csr", dtype=float, ensure_all_finite=False)
    if not np.isfinite(X.data if sparse.issparse(X) else X).all():
        rows, columns, values = sparse.find(X)
        at = np.isfinite(values).argmin()
        raise ValueError(
            f"The features have NaN or infinity at row {rows[at]}, column {columns[at]}."
        )
    return X


def _fit_scaler(X: Any) -> StandardScaler:
    scaler = StandardScaler(with_mean=not sparse.issparse(X)).fit(X)
    if sparse.issparse(X):
        # Standardising would blow up rare words, so sparse columns only ever shrink.
        scaler.scale_ = np.maximum(scaler.scale_, 1)
    # A column that was constant in training says nothing, whatever it holds later.
    scaler.scale_[scaler.var_ <= (1e-14 * scaler.mean_) ** 2] = np.inf
    return scaler


def _fit_folds(model: Any, X: Any, labels: np.ndarray, folds: Folds) -> tuple[list, np.ndarray]:
    """Fit a class-balanced `model()` on each fold; return them and their held-out logits."""
    fitted, held_out = [], np.empty((len(labels), labels.max() + 1))
    for train, test in folds:
        weights = compute_sample_weight("balanced", labels[train])
        fitted.append(model().fit(X[train], labels[train], sample_weight=weights))
        held_out[test] = as_logits(fitted[-1].decision_function(X[test]))
    return fitted, held_out


class _Linear:
    def __init__(self, X: Any, labels: np.ndarray, folds: Folds, rng: np.random.Generator) -> None:
        self._models, self.held_out = _fit_folds(
            lambda: LogisticRegression(max_iter=1000), X, labels, folds
        )

    def logits(self, X: Any) -> np.ndarray:
        return as_logits(sum(m.decision_function(X) for m in self._models) / len(self._models))


class _Boosted:
    def __init__(self, X: Any, labels: np.ndarray, folds: Folds, rng: np.random.Generator) -> None:
        # Trees need dense input, so of a sparse matrix they get the fullest columns.
        filled = np.ravel((X != 0).sum(axis=0))
        self._columns = np.sort(np.argsort(-filled, kind="stable")[:BOOSTED_COLUMNS])
        settings = {
            "max_iter": 60,
            "max_leaf_nodes": 12,
            "min_samples_leaf": int(np.clip(len(labels) // 20, 2, 20)),
            "early_stopping": False,
            "random_state": int(rng.integers(2**31)),
        }
        self._models, self.held_out = _fit_folds(
            lambda: HistGradientBoostingClassifier(**settings), self._dense(X), labels, folds
        )

    def _dense(self, X: Any) -> np.ndarray:
        return X[:, self._columns].toarray() if sparse.issparse(X) else X

    def logits(self, X: Any) -> np.ndarray:
        X = self._dense(X)
        return as_logits(sum(m.decision_function(X) for m in self._models) / len(self._models))


class _Kernel:
    """One-against-rest SVMs. All folds share one kernel matrix, and so does their mean."""

    def __init__(self, X: Any, labels: np.ndarray, folds: Folds, rng: np.random.Generator) -> None:
        n_classes = labels.max() + 1
        chosen = _balanced_subset(labels, SVM_ROWS, rng)
        self._anchors = X[chosen]
        spread = StandardScaler(with_mean=False).fit(self._anchors).var_.sum()
        self._gamma = 1 / (spread or 1)
        kernel = rbf_kernel(self._anchors, gamma=self._gamma)
        targets = [1] if n_classes == 2 else list(range(n_classes))
        duals = np.zeros((len(folds), len(chosen), len(targets)))
        intercepts = np.zeros((len(folds), len(targets)))
        self.held_out = np.empty((len(labels), n_classes))
        for (train, test), dual, intercept in zip(folds, duals, intercepts, strict=True):
            rows = np.flatnonzero(np.isin(chosen, train))
            fold_kernel = kernel[np.ix_(rows, rows)]
            for column, target in enumerate(targets):
                svm = SVC(kernel="precomputed", class_weight="balanced")
                svm.fit(fold_kernel, labels[chosen[rows]] == target)
                dual[rows[svm.support_], column] = svm.dual_coef_[0]
                intercept[column] = svm.intercept_[0]
            self.held_out[test] = self._expand(X[test], dual, intercept)
        self._dual, self._intercept = duals.mean(axis=0), intercepts.mean(axis=0)

    def logits(self, X: Any) -> np.ndarray:
        return self._expand(X, self._dual, self._intercept)

    def _expand(self, X: Any, dual: np.ndarray, intercept: np.ndarray) -> np.ndarray:
        support = dual.any(axis=1)
        anchors, dual = self._anchors[support], dual[support]
        blocks = gen_batches(X.shape[0], 500)
        margins = intercept + np.vstack(
            [rbf_kernel(X[rows], anchors, gamma=self._gamma) @ dual for rows in blocks]
        )
        return as_logits(margins[:, 0] if len(intercept) == 1 else margins)


def _balanced_subset(labels: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Pick up to `size` rows, taking from each class in turn until it runs out."""
    shuffled = rng.permutation(len(labels))
    turn = np.empty(len(labels), dtype=int)
    for label, count in enumerate(np.bincount(labels)):
        turn[labels[shuffled] == label] = np.arange(count)
    return np.sort(shuffled[np.argsort(turn, kind="stable")[:size]])
