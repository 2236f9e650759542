"""Turn a training sheet and a sample sheet into numeric features, with no help from the user."""

import re
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from .output import note
from .reading import Sheet

MAX_CATEGORIES = 100
MAX_WORDS, MAX_DENSE_WORDS = 30_000, 200
DATE = (
    r"(\d{4}[-/]\d\d?([-/]\d\d?)?|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{2,4}"
    r"|[A-Za-z]{3,9} \d\d?, \d{4})([ T]\d.*)?"
)


def named_like_an_identifier(name: str) -> bool:
    """Whether a column is called id, customer_id, CustomerID, index or the like."""
    return bool(re.search(r"(?i:(^|[\W_])(id|uuid)($|[\W_])|^(index|row)$)|[a-z]I[dD]$", name))


def kind_of(sheet: Sheet, name: str) -> str:
    """Decide from the training rows what a column holds."""
    cells = sheet.table[name].dropna().head(100_000)
    n_distinct = cells.nunique()
    if not n_distinct:
        return "empty"
    if named_like_an_identifier(name) and n_distinct > len(cells) / 2:
        return "an identifier"
    if sheet.is_numeric(name):
        numbers = sheet.numbers(name).dropna()
        counts_rows = np.ptp(numbers) < 2 * len(numbers) and (numbers % 1 == 0).all()
        return (
            "an identifier" if counts_rows and len(cells) >= 20 and numbers.is_unique else "number"
        )
    if cells.str.fullmatch(DATE).all():
        return "a date"
    words = cells.str.count(r"\s+").mean() + 1
    if words >= 4 or (words >= 1.5 and n_distinct > min(30, len(cells) / 2)):
        return "text"
    return "an identifier" if n_distinct > 0.9 * len(cells) else "category"


def encode(training: Sheet, sample: Sheet, names: list[str], *, dense: bool) -> tuple[Any, Any]:
    """Encode the named training columns in both sheets, saying what was left out or filled in."""
    columns: dict[str, list[pd.Series]] = {}
    steps = []
    for name in sorted(names, key=str.casefold):  # So that the order in the file does not matter.
        kind = kind_of(training, name)
        if kind not in ("number", "category", "text"):
            note(f"Column {name!r} is {kind}, so it is not used as a feature.")
            continue
        if kind == "category" and training.try_numbers(name).notna().any():
            note(f"Column {name!r} mixes numbers with many words, so it is read as categories.")
        key = str(len(columns))
        read = Sheet.numbers if kind == "number" else Sheet.categories
        known, new = read(training, name), read(sample, sample.find(name))
        if gaps := known.isna().sum() + new.isna().sum():
            note(f"Column {name!r} has {gaps:,} empty cells, which are treated as missing.")
        if kind == "category" and (unseen := (new.notna() & ~new.isin(known)).sum()):
            note(f"Column {name!r} has {unseen:,} cells with a category that training never saw.")
        columns[key] = [cells if kind == "number" else cells.fillna("") for cells in (known, new)]
        steps.append((key, _encoder(kind, dense), key if kind == "text" else [key]))
    if not steps:
        raise ValueError(f"{training.path} has no column that can serve as a feature.")
    has_text = any(isinstance(step[1], TfidfVectorizer) for step in steps)
    encoder = ColumnTransformer(steps, sparse_threshold=0 if dense else 1 if has_text else 0.3)
    known, new = (pd.DataFrame({key: pair[i] for key, pair in columns.items()}) for i in (0, 1))
    return encoder.fit_transform(known), encoder.transform(new)


def _encoder(kind: str, dense: bool) -> Any:
    if kind == "number":
        return make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    if kind == "category":
        return OneHotEncoder(handle_unknown="ignore", max_categories=MAX_CATEGORIES)
    limit = MAX_DENSE_WORDS if dense else MAX_WORDS
    return TfidfVectorizer(sublinear_tf=True, token_pattern=r"\w+|[^\w\s]", max_features=limit)


def drop_unlabelled(sheet: Sheet, label: str) -> None:
    """Leave out the rows that have no label, saying how many."""
    unlabelled = sheet.table[label].isna()
    if unlabelled.all():
        raise ValueError(f"Column {label!r} of {sheet.path} has no labels.")
    if unlabelled.any():
        note(f"{unlabelled.sum():,} rows of {sheet.path} have no label, and are left out.")
        sheet.table = sheet.table[~unlabelled]
