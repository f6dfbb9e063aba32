import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

STUDY = """data = "{}"
[factors]
"speed [m/min]" = {{ low = 100, high = 300, step = 10 }}
feed = {{ low = 0.1, high = 0.3, step = 0.01 }}
tool = {{ levels = ["=cheap", "007 é"] }}
[responses]
finish = {{ goal = "minimize" }}
"""


def fill_in(path):
    """As a user would, leaving the status alone."""
    sheet = pd.read_excel(path, engine="openpyxl") if path.endswith("xlsx") else pd.read_csv(path)
    speed, feed = sheet["speed [m/min]"], sheet["feed"]
    finish = (
        ((speed - 220) / 100) ** 2
        + (10 * feed - 1.8) ** 2
        + sheet["block"]
        + np.random.default_rng(0).normal(0, 0.01, len(sheet))
    )
    if path.endswith("xlsx"):
        book = openpyxl.load_workbook(path)
        for row, value in enumerate(finish, start=2):
            book.active.cell(row, list(sheet.columns).index("finish") + 1, value)
        book.save(path)
    else:
        sheet.assign(finish=finish).to_csv(path, index=False)


@pytest.mark.parametrize("sheet", ["runs.xlsx", "runs.csv"])
def test_a_filled_in_sheet_goes_straight_back_into_run_and_anova(command, sheet):
    Path("s.toml").write_text(STUDY.format(sheet), encoding="utf-8")
    planned = command("design", "s.toml", "--kind", "central-composite", "--blocks", 2, "--out", sheet)
    assert "Power, 2σ" in planned.out
    assert "Fill in the results first" in command("run", "s.toml").err
    assert (
        command("design", "s.toml", "--kind", "central-composite", "--blocks", 2, "--seed", 1, "--out", sheet).status
        == 0
    )
    fill_in(sheet)
    before = Path(sheet).read_bytes()
    assert "filled in" in command("design", "s.toml", "--out", sheet).err
    assert "is an input" in command("design", "s.toml", "--augment", "--out", sheet).err
    assert Path(sheet).read_bytes() == before
    record = json.loads(command("anova", "s.toml", "--json").out)["finish"]
    assert not Path("results").exists()
    assert record["stationary_point"] == pytest.approx({"speed [m/min]": 220, "feed": 0.18}, rel=0.01)
    assert {"term": "block", "df": 1}.items() <= record["terms"][0].items()
    assert "Use speed 220 m/min, feed 0.18" in command("run", "s.toml", "--model", "quadratic").out
    assert "Use speed 2" in command("run", sheet, "--minimize", "finish").out
    assert command("design", "s.toml", "--augment", "--runs", 4, "--out", "more.xlsx").status == 0
    more = pd.read_excel("more.xlsx", engine="openpyxl")
    assert (more["finish"].isna().sum(), more["block"].max(), set(more["tool"])) == (4, 3, {"=cheap", "007 é"})


def test_text_in_a_workbook_stays_text(command):
    Path("s.toml").write_text(STUDY.format("none.csv"), encoding="utf-8")
    command("design", "s.toml")
    assert {cell.data_type for cell in openpyxl.load_workbook("runs.xlsx").active["E"]} == {"s"}


def test_anova_takes_role_flags_and_writes_its_report(command, trials):
    trials.assign(day=[1, 2, 3] * 10).to_csv("t.csv", index=False)
    done = command(
        "anova", "t.csv", "--response", "strength", "--factor", "a", "--factor", "b", "--block", "day", "--reduce"
    )
    assert "strength: reduced quadratic model, 30 runs" in done.out
    assert " day 2 " in done.text
    assert Path("results/anova.html").exists()


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("[factors]\na = { low = 1 }", [], "Give it low and high"),
        ("[factors]\na = { given = 1 }", [], "No factor can move"),
        ("[factors]\nrun = { low = 1, high = 9 }", [], "another name"),
        ("", [], "no factors"),
        ("[factors]\na = { low = 1, high = 9 }", ["--augment"], "names no table"),
        ("[factors]\na = { low = 1, high = 9 }", ["--out", "s.toml"], ".xlsx or .csv"),
    ],
)
def test_bad_designs_exit_2(command, text, words, message):
    Path("s.toml").write_text(text)
    done = command("design", "s.toml", *words)
    assert done.status == 2
    assert message in done.err
