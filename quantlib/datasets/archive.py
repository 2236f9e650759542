"""The authors' archive of data sets: find it or download it, and check it."""

import hashlib
import os
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd

FILE_NAME = "Datasets.zip"
COMMIT = "24b040108a156ee86cb7b29ea9511e49ca8f3988"
URL = f"https://raw.githubusercontent.com/bertocast/adjust_dist_xy/{COMMIT}/{FILE_NAME}"
SHA256 = "36f0f52cd2bed01bf1100a1dfec658a6907e8ab31192629d295311aa3f18fb6a"


def locate_archive() -> Path:
    """Return the checked archive: from the folder in QUANTLIB_DATA, or else the download cache."""
    import pooch

    try:
        if folder := os.environ.get("QUANTLIB_DATA"):
            path = Path(folder).expanduser() / FILE_NAME
            if hashlib.sha256(path.read_bytes()).hexdigest() != SHA256:
                raise ValueError(f"{path} is damaged")
            return path
        cache = pooch.os_cache("quantification-companion")
        return Path(pooch.retrieve(URL, f"sha256:{SHA256}", FILE_NAME, cache))
    except (OSError, ValueError) as error:
        raise OSError(
            f"Could not get the data archive ({error}). Download {URL}, check that its SHA-256 "
            f"is {SHA256}, and set QUANTLIB_DATA to the folder that holds it."
        ) from error


def read_from_archive(file: str) -> tuple[np.ndarray, np.ndarray]:
    """Read one of the archive's tables, whose last column is 1 for the positive class."""
    with ZipFile(locate_archive()) as archive, archive.open(f"Datasets/{file}.csv") as stream:
        table = pd.read_csv(stream, header=None).to_numpy(float)
    return np.ascontiguousarray(table[:, :-1]), (table[:, -1] == 1).astype(int)
