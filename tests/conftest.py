import os
import shutil
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from setpoint import Study
from setpoint.cli import main

ROOT = Path(__file__).parent.parent

# A shell starts background jobs with Ctrl-C ignored, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

SLOW = [
    "cli",
    "comparison",
    "confirmation",
    "cooling",
    "data/sheets",
    "design",
    "features",
    "fitting/pipelines",
    "fitting/test_honesty.py",
    "models",
    "monitor",
    "properties",
    "recommendation",
    "search/test_optimisers.py",
    "simulation",
    "study",
    "suggestion",
    "support/test_ending.py",
    "test_docs.py",
    "test_suite.py",
    "tuning",
    "web",
    "window",
]
"""The folders and files under tests/ that `-m "not slow"` leaves out."""


def pytest_configure():
    # Each of xdist's workers has one core, on which further BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if any(item.path.is_relative_to(ROOT / "tests" / name) for name in SLOW):
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))


def fail_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        _, _, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"No test may skip in CI. {reason}"
    return report


@pytest.fixture(scope="session")
def data():
    """The folder of real tables, which is not part of the repository."""
    folder = Path(os.environ.get("SETPOINT_DATA", ROOT.parent / "shared" / "data"))
    if not (folder / "index.csv").exists():
        pytest.skip("SETPOINT_DATA does not name the folder of real tables")
    return folder


@pytest.fixture(scope="session")
def cases():
    """The folder of generated files that are easy to get wrong."""
    return ROOT / "tests" / "cases"


@pytest.fixture(scope="session")
def example():
    return ROOT / "src" / "setpoint" / "examples" / "ultrasonic-rolling"


@pytest.fixture(scope="session")
def ultrasonic(example):
    return Study.from_file(example / "study.toml").run()


@pytest.fixture
def trials():
    """Generated: 30 runs in which strength rises with a and peaks at b = 6, cost rises with a, and luck is noise."""
    rng = np.random.default_rng(0)
    a, b = rng.permutation(np.resize(np.arange(11.0), 30)), rng.permutation(np.resize(np.arange(11.0), 30))
    strength = 50 + 3 * a - (b - 6) ** 2 + rng.normal(0, 0.5, 30)
    cost = 10 + 2 * a + rng.normal(0, 0.3, 30)
    return pd.DataFrame({"a": a, "b": b, "strength": strength, "cost": cost, "luck": rng.normal(5, 1, 30)}).round(3)


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    """Run `setpoint` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["setpoint", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err, text=" ".join((out + err).split()))

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = os.environ.get("SETPOINT_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("chromium is not on the PATH, and SETPOINT_CHROMIUM is not set")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)
