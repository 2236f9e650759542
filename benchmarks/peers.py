"""Each peer's version of each method, behind one call: fit(X, y) returns predict(sample).

Score methods get precomputed probabilities, by the route that the peer's manual gives.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import quapy.method.aggregative as quapy
from mlquantify import counting, likelihood, matching
from quantificationlib.baselines import ac, cc
from quantificationlib.multiclass import df, em, energy
from quapy.method import non_aggregative
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import manhattan_distances

Predict = Callable[[np.ndarray], Any]


class Peer(NamedTuple):
    library: str
    fit: Callable[[np.ndarray, np.ndarray], Predict]
    tolerance: float | None  # None if the peer defines the method differently.
    two_classes_only: bool = False


class Given(ClassifierMixin, BaseEstimator):
    """A classifier whose features are its probabilities."""

    def __init__(self, n_classes: int) -> None:
        self.n_classes = n_classes
        self.classes_ = np.arange(n_classes)

    def fit(self, X: Any, y: Any) -> "Given":
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return X

    def predict(self, X: np.ndarray) -> np.ndarray:
        return _votes(X)


def _votes(scores: np.ndarray) -> np.ndarray:
    return scores.argmax(axis=1)


def _qlib(make: Callable, X: np.ndarray, y: np.ndarray) -> Predict:
    model = make().fit(X, y, predictions_train=X)
    return lambda sample: model.predict(None, predictions_test=sample)


def _quapy(make: Callable, X: np.ndarray, y: np.ndarray, *, read: Callable = np.asarray) -> Predict:
    model = make(Given(X.shape[1]), fit_classifier=False)
    if isinstance(model, quapy.EMQ):
        model.train_prevalence = np.bincount(y) / len(y)
    else:
        model.aggregation_fit(read(X), y)
    return lambda sample: model.aggregate(read(sample))


def _quapy_edy(classifier: Given, **options: Any) -> Any:
    return quapy.EDy(classifier, distance=manhattan_distances, **options)


def _fitted(make: Callable, X: np.ndarray, y: np.ndarray, **options: Any) -> Predict:
    model = make()
    model.fit(X, y, **options)
    return model.predict


def _mlquantify(make: Callable, X: np.ndarray, y: np.ndarray, **options: Any) -> Predict:
    return _fitted(partial(make, estimator=Given(X.shape[1])), X, y, **options)


def qlib(make: Callable, tolerance: float | None) -> Peer:
    return Peer("quantificationlib", partial(_qlib, make), tolerance)


def qp(make: Callable, tolerance: float | None, **options: Any) -> Peer:
    return Peer("QuaPy", partial(_quapy, make, **options), tolerance)


def mlq(make: Callable, tolerance: float | None, **options: Any) -> Peer:
    fit = partial(_mlquantify, partial(make, **options), estimator_fitted=True)
    return Peer("mlquantify", fit, tolerance)


def whole(library: str, make: Callable, tolerance: float | None) -> Peer:
    """A peer with a plain fit and predict."""
    return Peer(library, partial(_fitted, make), tolerance)


PEERS = {
    "CC": [qlib(cc.CC, 1e-9), qp(quapy.CC, 1e-9, read=_votes), mlq(counting.CC, 1e-9)],
    "AC": [
        qlib(ac.AC, 1e-9),
        qp(partial(quapy.ACC, solver="exact-cc"), 1e-9, read=_votes),
        mlq(counting.ACC, 1e-9),
    ],
    "HDy": [
        qlib(df.HDy, 1e-3),
        qp(partial(quapy.DyS, divergence="HD"), 1e-3)._replace(two_classes_only=True),
        qp(quapy.DMy, None),
        mlq(matching.HDy, 1e-3, bins_size=[8], solver="auto"),
    ],
    "HDX": [
        whole("quantificationlib", df.HDX, None),
        whole("QuaPy", non_aggregative.DMx, None),
        whole("mlquantify", partial(matching.HDx, bins_size=[8]), None),
    ],
    "EDX": [
        whole("quantificationlib", energy.EDX, 1e-6),
        whole("QuaPy", partial(non_aggregative.EDx, "euclidean"), 1e-6),
        whole("mlquantify", matching.EDx, 1e-3),
    ],
    "EDy": [qlib(energy.EDy, 1e-6), qp(_quapy_edy, 1e-6), mlq(matching.EDy, 1e-3)],
    "CvMy": [qlib(energy.CvMy, 1e-6)],
    "KDEy": [qp(quapy.KDEyML, 1e-3), mlq(matching.KDEyML, 1e-3)],
    "PCC": [qlib(cc.PCC, 1e-9), qp(quapy.PCC, 1e-9), mlq(counting.PCC, 1e-9)],
    "PAC": [
        qlib(ac.PAC, 1e-9),
        qp(partial(quapy.PACC, solver="exact-cc"), 1e-9),
        mlq(counting.GPACC, 1e-3),
    ],
    "EMQ": [
        qlib(em.EM, 5e-3),
        qp(quapy.EMQ, 5e-3),
        Peer("mlquantify", partial(_mlquantify, likelihood.EMQ), 5e-3),
    ],
    "MedianSweep": [qp(quapy.MS2, 5e-3, read=lambda scores: scores[:, 1]), mlq(counting.MS2, None)],
    "DyS": [
        qp(partial(quapy.DyS, divergence="topsoe"), 1e-3),
        mlq(matching.DyS, 1e-3, bins_size=[8]),
    ],
}
