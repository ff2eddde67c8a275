"""``mossae-lab reproduce``, on a few cheap claims from a file."""

import os
import subprocess
import sys
import time

import pandas as pd
import pytest
from distributed import Client, LocalCluster

from mossae_lab.cli import main

CLAIMS = """
import os, time
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB
import mossae_lab as ml

class Logged(ml.ELMClassifier):
    def fit(self, X, y):
        with open(os.environ["FIT_LOG"], "a") as log:
            print(os.getpid(), file=log)
        time.sleep(float(os.environ.get("FIT_PAUSE", 0)) * (self.random_state > 2))
        return super().fit(X, y)

methods = {"=1+1": Logged(50), "<b>$a$</b></script>": DummyClassifier()}
real = ml.Claim("Learning <i>beats</i> guessing.", methods)
wrong = ml.Claim("Guessing beats learning.", real.experiment, rivals="=1+1")
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MOSSAE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("FIT_LOG", str(tmp_path / "fits"))
    (tmp_path / "mine.py").write_text(CLAIMS)
    (tmp_path / "fits").touch()
    return tmp_path


COMMAND = ["reproduce", "--claims", "mine.py", "--seeds", "6", "--images", "200"]


def reproduce(*options):
    assert main([*COMMAND, "--jobs", "1", *options]) == 0
    return pd.read_csv("mossae-report/results.csv")


def fits(folder):
    """The process of each fit since this was last asked."""
    found = list(map(int, (folder / "fits").read_text().split()))
    (folder / "fits").write_text("")
    return found


def unbroken(monkeypatch):
    monkeypatch.setenv("MOSSAE_CACHE", "another-cache")
    return reproduce().accuracy.tolist()


def test_the_files_and_that_a_second_run_keeps_the_first(folder, capsys):
    results = reproduce("--for", "real", "digits", "mnist-10k")
    assert results.groupby("claim").dataset.nunique().to_dict() == {"real": 2, "wrong": 1}
    assert "'=1+1" in set(results.method)
    assert len(fits(folder)) == 12  # the claims share their rows on digits
    verdicts = pd.read_csv("mossae-report/verdicts.csv")
    assert verdicts.verdict.tolist() == ["holds"] * 3 + ["contradicted"]
    assert "contradicted" in capsys.readouterr().out
    page = (folder / "mossae-report/report.md").read_text(encoding="utf-8")
    mean = (
        100 * results.accuracy[(results.method == "'=1+1") & (results.dataset == "digits")].mean()
    )
    assert f"| =1+1 | **{mean:.1f} ± " in page and "Guessing beats learning. | contradicted" in page
    assert "<i>" not in page and "</script>" not in page

    first = (folder / "mossae-report/report.html").read_bytes()
    assert set(reproduce("--only", "wrong").claim) == {"wrong"}
    assert (folder / "mossae-report/earlier-report.html").read_bytes() == first


def test_the_report_draws_itself_with_no_network(folder, browser):
    reproduce()
    with browser.new_context(offline=True, viewport={"width": 390, "height": 800}) as context:
        page, requests, errors = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        address = (folder / "mossae-report/report.html").as_uri()
        page.goto(address)
        page.locator("#claim-1 .ytick").wait_for()
        assert page.locator("#claim-0 .ytick").text_content().startswith("=1+1 vs <b>$a$</b></")
        text = page.locator("body").text_content()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert page.locator("#claim-0").evaluate("e => e.scrollWidth <= e.clientWidth")
    assert (requests, errors) == ([address], [])
    for part in ("Learning <i>beats</i>", "✗ contradicted", "scikit-learn 1.", "0, 1, 2, 3, 4, 5"):
        assert part in text


def test_a_killed_run_resumes_to_the_same_accuracies(folder, monkeypatch):
    command = [sys.executable, "-m", "mossae_lab", *COMMAND, "--jobs", "1"]
    with subprocess.Popen(command, env=os.environ | {"FIT_PAUSE": "600"}) as run:
        while len((folder / "fits").read_text().split()) < 4 and run.poll() is None:
            time.sleep(0.05)
        run.kill()
    assert len(fits(folder)) == 4 and not (folder / "mossae-report/results.csv").exists()
    resumed = reproduce().accuracy.tolist()
    assert len(fits(folder)) == 3
    assert resumed == unbroken(monkeypatch)


def test_two_processes_give_the_same_accuracies(folder, monkeypatch):
    subprocess.run([sys.executable, "-m", "mossae_lab", *COMMAND, "--jobs", "2"], check=True)
    parallel = pd.read_csv("mossae-report/results.csv").accuracy.tolist()
    assert parallel == unbroken(monkeypatch)


def test_a_dask_cluster_gives_the_same_accuracies_and_fills_the_cache(folder, monkeypatch):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        with Client(cluster) as client:
            workers = set(client.run(os.getpid).values())
        on_cluster = reproduce("--scheduler", cluster.scheduler_address, "--jobs", "-1")
    ran_in = fits(folder)
    assert len(workers) == 2 and len(ran_in) == 6 and set(ran_in) <= workers
    reproduce()
    assert not fits(folder)
    assert on_cluster.accuracy.tolist() == unbroken(monkeypatch)


def test_data_that_a_claim_cannot_use_is_marked_and_the_rest_goes_on(folder, capsys):
    assert main([*COMMAND, "--jobs", "1", "--for", "real", "photo-patches"]) == 1
    assert "no labelled row to train on" in capsys.readouterr().err
    assert pd.read_csv("mossae-report/verdicts.csv").verdict.tolist() == [
        "not tested",
        "contradicted",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--only", "rael"], "They are real, wrong"),
        (["--for", "real"], "No data is named"),
        (["--for", "wrong", "nowhere"], "no file or folder 'nowhere'"),
        (["--seeds", "1"], "at least 2"),
        (["--jobs", "0"], "--jobs"),
        (["--claims", "fits"], "has no claim"),
    ],
)
def test_mistakes_are_found_before_any_work(options, message, folder, capsys):
    assert main([*COMMAND, *options]) == 2
    assert message in capsys.readouterr().err and not fits(folder)


def test_claims_can_import_a_module_beside_them(folder, monkeypatch, capsys):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (folder / "study").mkdir()
    (folder / "study" / "beside.py").write_text(CLAIMS)
    (folder / "study" / "claims.py").write_text("from beside import real")
    assert main(["reproduce", "--claims", "study/claims.py", "--list"]) == 0
    del sys.modules["beside"]
    assert capsys.readouterr().out.startswith("real ")
