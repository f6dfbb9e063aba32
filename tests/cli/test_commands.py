import io
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from setpoint import Study
from setpoint.recommendation import result

FLAGS = ["--factor", "a", "--factor", "b", "--maximize", "strength"]


@pytest.fixture
def table(trials, tmp_path):
    trials.to_csv(tmp_path / "runs.csv", index=False)
    return "runs.csv"


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_example_run_and_predict(command):
    assert command("example", "ultrasonic-rolling", "demo").status == 0
    done = command("run", "demo/study.toml", "--out", "out")
    assert (done.status, done.err) == (0, "")
    assert set(files("out")) == {"report.html", "pareto.csv", "model.setpoint", "result.json"}
    record = json.loads(Path("out/result.json").read_text())
    assert {"rows", "rmse", "mae", "q2", "coverage", "verdict"} <= set(record["responses"]["hardness"])
    assert f"Use pressure {record['recommendation']['settings']['pressure']} N" in done.out
    front = pd.read_csv("out/pareto.csv")
    again = pd.read_csv(io.StringIO(command("predict", "out/model.setpoint", "out/pareto.csv").out))
    assert front.columns[-1] == "recommended"
    pd.testing.assert_frame_equal(again, front, check_like=True)  # `predict` puts its own columns last
    assert all(len(line.split(",")[2]) <= 4 for line in Path("out/pareto.csv").read_text().splitlines())


def test_flags_equal_python(command, table, trials):
    done = command("run", table, *FLAGS[4:], "--target", "cost=18", "--at-least", "Strength=40", "--ignore", "luck")
    goals = {"strength": {"goal": "maximize", "at_least": 40}, "cost": {"goal": "target", "target": 18}}
    expected = Study(trials, ["a", "b"], goals).run().to_dict()["recommendation"]
    assert json.loads(Path("results/result.json").read_text())["recommendation"] == expected
    assert "a factor 0 to 10 by 1 (low, high and step assumed)" in done.text


def test_a_doubtful_column_stops_with_the_command_that_settles_it(command, table):
    stopped = command("run", table, "--maximize", "strength")
    assert stopped.status == 2
    assert not Path("results").exists()
    (line,) = [line for line in stopped.err.splitlines() if line.startswith("  setpoint run")]
    assert command(*shlex.split(line)[1:]).status == 0


def test_init_writes_a_study_that_runs_and_is_never_overwritten(command, example):
    Path("sub").mkdir()
    assert command("init", example / "runs.csv", "--out", "sub/s.toml", "--minimize", "residual_stress").status == 0
    spec = Study.from_file("sub/s.toml").spec
    assert list(spec.factors)[:4] == ["pressure", "speed", "feed", "passes"]
    assert {"residual_stress", "hardness", "roughness"} <= set(spec.responses)
    assert "Use pressure" in command("run", "sub/s.toml").out
    before = files("sub")
    assert command("init", example / "runs.csv", "--out", "sub/s.toml").status == 2
    assert files("sub") == before


def test_init_without_flags_runs_too(command, table):
    command("init", table)
    done = command("run", "study.toml")
    assert done.status == 0
    assert "no response has a goal" in done.text


def test_an_edited_example_is_kept(command):
    assert [command("example", "ultrasonic-rolling", "demo").status for _ in range(2)] == [0, 0]
    Path("demo/runs.csv").write_text("mine")
    assert command("example", "ultrasonic-rolling", "demo").status == 2
    assert Path("demo/runs.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "missing.toml"], "missing.toml cannot be opened"),
        (["run", "missing.csv", *FLAGS], "missing.csv"),
        (["run", "runs.csv"], "--maximize"),
        (["run", "runs.csv", "--maximize", "strenth"], 'Did you mean "strength"?'),
        (["run", "runs.csv", *FLAGS, "--minimize", "strength"], "two different things"),
        (["run", "runs.csv", *FLAGS, "--target", "cost"], "needs a column and a value"),
        (["run", "runs.csv", *FLAGS, "--target", "cost=low"], "not a number"),
        (["run", "runs.csv", *FLAGS, "--constraint", "a > 99"], "No setting"),
        (["run", "runs.csv", *FLAGS, "--constraint", "__import__('os') > 1"], "not a function"),
        (["run", "runs.csv", *FLAGS, "--seed", "-1"], "seed"),
        (["run", "runs.csv", *FLAGS, "--jobs", "0"], "jobs"),
        (["run", "runs.csv", *FLAGS, "--out", "runs.csv"], "not a folder"),
        (["predict", "runs.csv", "runs.csv"], "not a setpoint model"),
        (["predict", "none", "runs.csv"], "cannot be opened"),
        (["example", "ultrasonic-roling"], 'Did you mean "ultrasonic-rolling"?'),
    ],
)
def test_bad_input_exits_2_with_one_message(command, table, words, message):
    done = command(*words)
    assert (done.status, done.err.count("Error:")) == (2, 1)
    assert message in done.err


def test_a_bad_cell_is_named_by_row_and_column(command, trials):
    trials.astype(object).replace({trials["strength"][9]: "<0.002"}).to_csv("runs.csv", index=False)
    assert 'runs.csv, row 11: "<0.002" in column "strength"' in command("run", "runs.csv", *FLAGS).err


def test_an_input_or_a_filled_in_front_is_not_overwritten(command, table, trials):
    command("run", table, *FLAGS)
    assert command("run", table, *FLAGS).status == 0
    pd.read_csv("results/pareto.csv").assign(measured=81.5).to_csv("results/pareto.csv", index=False)
    before = files("results")
    assert "filled in" in command("run", table, *FLAGS).err
    assert files("results") == before
    trials.to_csv("pareto.csv", index=False)
    assert "not from setpoint" in command("run", table, *FLAGS, "--out", ".").err
    assert "is an input" in command("run", "pareto.csv", *FLAGS, "--out", ".").err


def test_an_interrupted_run_leaves_earlier_results(command, table, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    command("run", table, *FLAGS)
    before = files("results")
    monkeypatch.setattr(result, "csv_text", interrupt)
    assert command("run", table, *FLAGS, "--minimize", "cost").status == 130
    assert files("results") == before


def test_users_text_stays_text_in_the_terminal_and_in_csv(command, trials):
    frame = trials.assign(tool=["=1+1", "[bold]x"] * 15, strength=trials["strength"] + [9, 0] * 15)
    frame.to_csv("runs.csv", index=False)
    done = command("run", "runs.csv", *FLAGS, "--factor", "tool")
    assert "\x1b" not in str(Study(frame.replace("=1+1", "\x1b[2J"), ["a", "tool"], {"strength": "maximize"}).run())
    assert "[bold]x" in done.out
    assert set(pd.read_csv("results/pareto.csv")["tool"]) == {"'=1+1"}


@pytest.mark.parametrize("high", [10, 10_000])
def test_fresh_processes_agree_whatever_the_workers_and_locale(tmp_path, table, high):
    factors = "".join(f"{name} = {{ low = 0, high = {high}, step = 0.05 }}\n" for name in "ab")
    goals = 'strength = { goal = "maximize" }\ncost = { goal = "minimize" }'
    (tmp_path / "s.toml").write_text(f'data = "runs.csv"\n[factors]\n{factors}[responses]\n{goals}')
    for jobs, locale in (("1", "C"), ("3", "de_DE.UTF-8")):
        environment = os.environ | {"LC_ALL": locale, "PYTHONHASHSEED": jobs, "OPENBLAS_NUM_THREADS": jobs}
        words = [sys.executable, "-m", "setpoint", "run", "s.toml", "--jobs", jobs, "--out", jobs]
        subprocess.run(words, cwd=tmp_path, env=environment, check=True, capture_output=True)
    assert files(tmp_path / "1") == files(tmp_path / "3")


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [(["--help"], {"sklearn", "pandas", "numpy"}), (["run", "runs.csv", *FLAGS], {"sklearn", "pymoo", "plotly"})],
)
def test_heavy_libraries_stay_unimported(tmp_path, table, words, unwanted):
    words = [sys.executable, "-X", "importtime", "-m", "setpoint", *words]
    log = subprocess.run(words, cwd=tmp_path, check=True, capture_output=True, text=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not unwanted & imported
