import os

import numpy as np
import pooch
import pytest

from quantlib import describe_datasets, load_dataset, load_published
from quantlib.datasets import archive

CATALOGUE = describe_datasets()
needs_archive = pytest.mark.skipif(
    "QUANTLIB_DATA" not in os.environ, reason="set QUANTLIB_DATA to the folder of Datasets.zip"
)


def test_the_catalogue_lists_the_rows_of_table_1():
    assert CATALOGUE.index.tolist() == load_published(1).index.tolist()


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[needs_archive] if source == "archive" else [])
        for name, source in CATALOGUE["source"].items()
    ],
)
def test_sizes_are_as_listed(name):
    X, y = load_dataset(name)
    assert [*X.shape, y.sum()] == CATALOGUE.loc[name, ["rows", "features", "positives"]].tolist()


@needs_archive
@pytest.mark.parametrize("name", ["wdbc", "wine.1", "wine.2", "wine.3", "iris.2"])
def test_scikit_learn_has_the_authors_positive_class(name):
    (X, y), (their_X, their_y) = load_dataset(name), archive.read_from_archive(name)
    assert np.allclose(X[y == 1].mean(axis=0), their_X[their_y == 1].mean(axis=0))


def test_a_damaged_or_unreachable_archive(tmp_path, monkeypatch):
    def offline(*arguments):
        raise ConnectionError("no network")

    (tmp_path / "Datasets.zip").write_bytes(b"cut short")
    monkeypatch.setenv("QUANTLIB_DATA", str(tmp_path))
    monkeypatch.setattr(pooch, "retrieve", offline)
    for cause in ("damaged", "no network"):
        with pytest.raises(
            OSError, match=f"{cause}.*{archive.URL}.*{archive.SHA256}.*QUANTLIB_DATA"
        ):
            load_dataset("sonar")
        monkeypatch.delenv("QUANTLIB_DATA", raising=False)


def test_a_misspelt_name():
    with pytest.raises(ValueError, match="Nearest: 'wdbc'"):
        load_dataset("wbdc")
