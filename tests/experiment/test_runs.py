import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from quantlib import load_results
from quantlib.experiment import Evidence, Plan, reproduction

KEYS = ["dataset", "repetition", "bag"]
QUICK = "reproduce --out run --datasets iris.2 --methods EDX --repetitions 2 --jobs 1"
SLOWER = "reproduce --out run --datasets wine.1,iris.3 --methods EDy,HDX --repetitions 10"


def assert_rows_are_stored_ones(run, n_rows):
    fresh = load_results(run).set_index(KEYS)
    assert len(fresh) == n_rows
    stored = load_results("as-run").set_index(KEYS).loc[fresh.index, fresh.columns]
    pd.testing.assert_frame_equal(fresh, stored, atol=1e-6)


def start_and_wait_for_a_part(line):
    process = subprocess.Popen([sys.executable, "-m", "quantlib", *line.split()])
    deadline = time.monotonic() + 120
    while not list(Path("run").glob("unfinished/part-*.json")):
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)
    return process


def test_any_part_in_any_order_gives_the_stored_rows(quantlib):
    line = "reproduce --out run --datasets WDBC,iris.2 --methods hdy,AC --repetitions 2 --bags 7"
    printed = quantlib(f"{line} --jobs 2").stdout
    assert "0.0168" in printed  # The paper's HDy on wdbc.
    assert_rows_are_stored_ones("run", 2 * 2 * 7)
    assert sorted(file.name for file in Path("run").iterdir()) == ["estimates.csv.gz", "run.json"]
    record = json.loads(Path("run/run.json").read_text())
    assert (record["format_version"], record["protocol"]["bags"], len(record["forests"])) == (
        1,
        7,
        4,
    )
    assert quantlib(line).stdout == printed


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_opens_and_resumes(quantlib, stop):
    process = start_and_wait_for_a_part(f"{SLOWER} --jobs 1")
    process.send_signal(stop)
    assert process.wait() != 0
    assert 0 < len(Evidence.load("run").errors) < 1000
    quantlib(f"{SLOWER} --seed 1", fails="other seed")
    quantlib(f"{SLOWER} --jobs 2")
    assert_rows_are_stored_ones("run", 1000)


def test_a_cluster_survives_a_killed_worker(quantlib, tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        address = cluster.scheduler_address
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        worker += ["--nthreads=1", "--no-dashboard", "--host=127.0.0.1"]
        workers = [subprocess.Popen(worker, cwd=tmp_path.parent) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=60)
            run = start_and_wait_for_a_part(f"{SLOWER} --scheduler {address}")
            workers[0].kill()
            assert not Path("run/run.json").exists()
            assert run.wait(120) == 0
        finally:
            for process in workers:
                process.kill()
    assert_rows_are_stored_ones("run", 1000)


def test_nothing_is_overwritten(quantlib):
    Path("run").mkdir()
    Path("run/estimates.csv.gz").write_text("mine")
    quantlib(QUICK, fails="holds other files")
    assert Path("run/estimates.csv.gz").read_text() == "mine"
    Path("run/estimates.csv.gz").unlink()
    quantlib(QUICK)
    quantlib(f"{QUICK} --protocol as-written", fails="other protocol")
    assert_rows_are_stored_ones("run", 100)


def test_a_misspelt_name_starts_nothing(quantlib):
    quantlib("reproduce --out run --datasets sonnar", fails="Nearest: 'sonar'")
    quantlib("reproduce --out run --methods EDX@stack", fails="reads features")
    assert not Path("run").exists()


@pytest.mark.parametrize("protocol", ["as-run", "as-written"])
def test_verify_passes_and_can_fail(quantlib, monkeypatch, protocol):
    line = f"verify --protocol {protocol} --datasets normwine.2,iris.2 --repetitions 1 --jobs 1"
    assert "within 1e-06" in quantlib(line).stdout
    drifted = load_results(protocol).assign(EDy=lambda table: table["EDy"] + 1e-4)
    monkeypatch.setattr(reproduction, "load_results", lambda name: drifted)
    quantlib(line, fails="differ from the stored run by up to 0.0001")


def test_the_seed_changes_the_rows():
    first, second = (
        Plan.from_names(datasets=["iris.1"], methods=["EDX"], repetitions=1, seed=seed).run()
        for seed in (0, 1)
    )
    assert not first["true"].equals(second["true"])
