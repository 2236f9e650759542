import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from quantlib import correlated_t_test, hierarchical_test, roc_summary, signed_rank_test

rng = np.random.default_rng(0)
Y = rng.random(200) < 0.3
SCORES = pd.DataFrame({"_a$b$": rng.normal(Y), "=b": rng.normal(2 * Y)})
ERRORS = rng.normal([[[0.1]], [[0.112]]], 0.01, size=(2, 8, 5))


def test_score(quantlib):
    SCORES.assign(id=range(200), who="x", y=np.where(Y, "Bad", "Good")).to_csv("s.csv", index=False)
    quantlib("score s.csv --label y", fails="--positive")
    quantlib("score s.csv --label y --positive bad --alpha 2", fails="together")
    result = quantlib("score s.csv --label Y --positive BAD --alpha 2 --beta 4 --json --plot r.png")
    expected = roc_summary(Y, SCORES, alpha=2, beta=4).reset_index()
    pd.testing.assert_frame_equal(pd.DataFrame(json.loads(result.stdout)), expected)
    assert Path("r.png").exists()
    assert "never flipped" in quantlib("score s.csv --label y --positive good").stderr
    SCORES.mask(SCORES.index.to_series() == 3).assign(y=Y).to_csv("s.csv", index=False)
    quantlib("score s.csv --label y", fails="row 5 has nothing")


def write_results(errors):
    index = pd.MultiIndex.from_product(map(range, errors.shape[1:]), names=["dataset", "fold"])
    table = pd.DataFrame({"a": errors[0].ravel(), "b": errors[1].ravel()}, index)
    table.sort_index(level="fold").to_csv("r.csv")  # A data set's rows need not be together.


@pytest.mark.parametrize(
    ("errors", "test"),
    [
        (ERRORS, lambda a, b: hierarchical_test(a, b, rho=0.2, random_state=0)),
        (ERRORS[:, :, :1], lambda a, b: signed_rank_test(a, b, random_state=0)),
        (ERRORS[:, :1], lambda a, b: correlated_t_test(a, b, rho=0.2)),
    ],
)
def test_compare_chooses_the_test(quantlib, errors, test):
    expected = pytest.approx(["a", "b", *test(*errors.squeeze()).probs()], abs=0.02)
    for values, option in [(errors, ""), (1 - errors, "--higher-is-better")]:
        write_results(values)
        (record,) = json.loads(
            quantlib(f"compare r.csv --rho 0.2 --json --plot p.png {option}").stdout
        )
        assert list(record) == ["first", "second", "p_first_better", "p_rope", "p_second_better"]
        assert list(record.values()) == expected


def test_compare_refusals(quantlib):
    write_results(ERRORS)
    quantlib("compare r.csv", fails="1/k for k-fold")
    pd.read_csv("r.csv").iloc[1:].to_csv("r.csv")
    quantlib("compare r.csv --rho 0.1", fails="'0' has 4")
    quantlib("compare .", fails="not a run")


def test_compare_a_run(quantlib):
    quantlib(
        "reproduce --out run --datasets iris.2,wdbc --methods EDX,HDX --repetitions 3 --jobs 1"
    )
    result = quantlib("compare run --json")
    assert "rho = 0.7" in result.stderr
    assert [(row["first"], row["second"]) for row in json.loads(result.stdout)] == [("EDX", "HDX")]
