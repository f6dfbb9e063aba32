"""The window's page, for a generated plan whose fastest corner is far out of spec."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

from setpoint.reporting.rendering import with_code

RUNS = pd.DataFrame(
    {
        "A": [100, 100, 100, 150, 150, 150, 200, 200, 200],
        "B": [2, 4, 6] * 3,
        "rate": [24.025, 27.974, 32.128, 29.021, 32.893, 37.072, 34.261, 38.189, 41.859],
        "por": [0.997, 1.089, 1.182, 1.044, 1.209, 1.218, 1.223, 1.293, 9.0],
    }
)


@pytest.fixture
def page(command):
    RUNS.to_csv("runs.csv", index=False)
    assert command("window", "runs.csv", "--maximize", "rate", "--at-most", "por=2", "--out", "out").status == 0
    return Path("out/window.html").read_text(encoding="utf-8").partition("</main>")[0]


def test_the_plot_names_its_star_and_marks_the_run_that_missed(page):
    figure = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])
    traces = {trace["name"]: trace for trace in figure["data"] if trace.get("showlegend", True)}
    assert traces["window's centre"]["marker"]["symbol"] == "star"
    assert len(traces["run"]["x"]) == 8
    assert traces["run that missed a limit"]["x"] == [200]
    assert traces["run that missed a limit"]["y"] == [6]


def test_the_evidence_blames_the_outlier_and_shows_the_command_as_code(page):
    assert "<code>anova</code> marks no term as significant, because it keeps 1 outlier in its fit" in page
    assert "`" not in page


def test_text_in_and_around_code_is_escaped():
    assert with_code("<b> and `<i>`") == "&lt;b&gt; and <code>&lt;i&gt;</code>"
    assert with_code("Young`s and Poisson`s") == "Young`s and Poisson`s"
