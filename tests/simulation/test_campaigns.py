import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import psutil
import pytest

from setpoint import SetpointError, Study, simulate

SIMULATE = "simulate", "plan.csv", "--simulator", "model.py:simulate", "--out", "out.csv"


def plan(*values):
    pd.DataFrame({"run": range(1, len(values) + 1), "a": values, "y": None}).to_csv("plan.csv", index=False)


def test_only_empty_responses_are_filled(command, model):
    Path("plan.csv").write_text(
        "Plan\n\nA [mm];B;Gas;Y [N];remark\n1,5;2;argon;;first\n2;2;air;7;\n3;3;air;;=1+1\n1,5;2;argon;;\n"
    )
    done = command(*SIMULATE)
    filled = pd.read_csv("out.csv")
    assert done.status == 0
    assert "3 runs: 3 done" in done.text
    assert model() == [1.5, 1.5, 3]
    assert filled["Y [N]"].tolist() == [3, 7, 9, 3]
    assert filled["z"].fillna(0).tolist() == [5, 0, 3, 5]
    assert filled["remark"][2] == "'=1+1"
    assert set(filled["status"]) == {"done"}
    assert "No run is waiting" in command("simulate", "out.csv", "--simulator", "model.py:simulate").text


def test_a_design_is_filled_and_run(command, model):
    Path("s.toml").write_text(
        'data = "out.xlsx"\n[factors]\na = {low=1, high=5}\nb = {low=1, high=3}\n[responses]\ny = {goal="maximize"}\n'
    )
    command("design", "s.toml", "--kind", "factorial", "--levels", 4, "--out", "plan.xlsx")
    assert command("simulate", "plan.xlsx", "--simulator", "model:simulate", "--out", "out.xlsx").status == 0
    assert Study.from_file("s.toml").run().recommendation.settings == {"a": 5, "b": 3}


def test_failures_are_marked_with_their_logs_and_the_rest_go_on(model, until):
    plan(1, -1, -2, -3, -4, 2)
    simulation = simulate("plan.csv", "model.py:simulate", timeout=2, jobs=2)
    assert simulation.sheet["status"].tolist() == ["done", *["failed"] * 4, "done"]
    assert simulation.sheet["y"].sum() == 3
    for (log, reason), words in zip(
        simulation.failures.items(), ("diverged", "signal 11", "longer than 2 s", "finite"), strict=True
    ):
        assert words in reason
        assert "solving for" in log.read_text()
    child = int(Path("child.txt").read_text())
    until(lambda: not psutil.pid_exists(child) or psutil.Process(child).status() == "zombie")
    assert simulate("plan.csv", "model.py:simulate").sheet.equals(simulation.sheet)
    assert len(model()) == 6
    plan(1, -1)
    simulate("plan.csv", "model.py:simulate", retry=True)
    assert (model().count(-1), model().count(1)) == (2, 1)


@pytest.mark.parametrize(("stop", "again"), [("SIGKILL", []), ("SIGINT", [100, 101])])
def test_a_killed_campaign_loses_no_finished_run_and_repeats_none(model, until, stop, again):
    """After SIGKILL the runs under way finish by themselves. Ctrl-C ends them, so they start again."""
    plan(1, 2, 100, 101, 3)
    words = [sys.executable, "-m", "setpoint", *SIMULATE, "--jobs", "2"]
    first = subprocess.Popen(words, stdout=subprocess.PIPE, text=True)
    until(lambda: len(model()) == 4)
    first.send_signal(getattr(signal, stop))
    said = first.communicate()[0]
    if again:
        assert "repeat the command" in said
        assert pd.read_csv("out.csv")["status"].tolist() == ["done", "done", "pending", "pending", "pending"]
    second = subprocess.Popen(words)
    until(lambda: len(psutil.Process(second.pid).children()) == 2)
    Path("go").touch()
    assert second.wait() == 0
    assert model() == sorted([1, 2, 3, 100, 101, *again])
    assert pd.read_csv("out.csv")["y"].tolist() == [1, 2, 100, 101, 3]


def test_results_of_another_simulator_or_input_are_not_reused(model):
    plan(1, 2)
    assert simulate("plan.csv", "model.py:simulate").sheet["y"].tolist() == [1, 2]
    assert simulate("plan.csv", "model.py:simulate", inputs={"b": 3}).sheet["y"].tolist() == [3, 6]
    Path("model.py").write_text(Path("model.py").read_text().replace("a * b", "a - b + 0"))
    assert simulate("plan.csv", "model.py:simulate").sheet["y"].tolist() == [0, 1]
    for k in (2, 5):
        assert simulate("plan.csv", lambda a, k=k: a * k).sheet["y"].tolist() == [k, 2 * k]


def test_nothing_of_the_users_is_overwritten(command, model):
    plan(1)
    assert "is an input" in command(*SIMULATE[:-1], "plan.csv").text
    assert command(*SIMULATE).status == 0
    Path("out.csv").write_text(edited := Path("out.csv").read_text() + "2,5,9,done,\n")
    assert "left as it is" in command(*SIMULATE).text
    assert Path("out.csv").read_text() == edited


@pytest.mark.parametrize(
    ("sheet", "options", "words"),
    [
        ("c,y\n1,\n", {"simulator": "model.py:simulate"}, 'needs "a"'),
        ("a,b,y\n1,,\n2,3,\n", {"simulator": "model.py:simulate"}, "row 2.*is empty"),
        ("a,y\n1,\n", {"simulator": "model.py:simulat"}, "cannot be loaded"),
        ("a,y\n1,\n", {"simulator": "model.py:simulate", "inputs": {"q": 1}}, "no such input"),
        ("a,y\n1,\n", {"simulator": "cooling"}, "spray-cooling"),
        ("a,y\n1,\n", {}, "Name either"),
        ("a,y\n1,\n", {"simulator": "model.py:simulate", "budget": 9}, "study file"),
        ("a,y\n1,\n", {"command": "no-such-solver {{a}}"}, "not found"),
        ("a,y\n1,\n", {"command": "{{a}} job"}, "cannot come from the sheet"),
        ("a,y\n1,\n", {"command": [[sys.executable, "{{aa}}"]]}, "aa"),
        ("a,y\n1,\n", {"command": [[sys.executable, "{{a}}", ">", "log"]]}, "No shell"),
        ("hole_dia,spray_angle\n2,6\n3,6\n", {"simulator": "spray-cooling"}, 'no input "hole_dia"'),
        ("hole_diameter,spray_angel\n2,6\n3,6\n", {"simulator": "spray-cooling"}, 'no input "spray_angel"'),
        ("hole_diameter,spray_angel\n2,6\n3,\n", {"simulator": "spray-cooling"}, 'no input "spray_angel"'),
        ("supply_pressure\n4 bar\n3 bar\n", {"simulator": "spray-cooling"}, "must be in MPa"),
        ("a,y\n1,\n2,\n", {"command": [[sys.executable, "job.inp"]]}, "takes no column.*given with templates"),
        ("a,y\n1,\n", {"simulator": "model.py:simulate", "inputs": {"b": [1, 2]}}, "one finite number"),
        ("a,y\n1,\n", {"simulator": Path("model.py")}, "model.py:simulate"),
        ("a,y\n1,\n", {"simulator": max}, "no names"),
        ("hole_diameter [m],spray_angle\n0.002,6\n", {"simulator": "spray-cooling"}, "must be in mm"),
        ("hole_diameter,mean_temperature [°C]\n2,\n", {"simulator": "spray-cooling"}, "must be in K"),
        ("hole_diameter,spray_angle\n2,6\n2,600\n", {"simulator": "spray-cooling"}, "row 3.*spray_angle is 600"),
    ],
)
def test_bad_input_is_refused_before_any_run(model, sheet, options, words):
    Path("plan.csv").write_text(sheet, encoding="utf-8")
    with pytest.raises(SetpointError, match=words):
        simulate("plan.csv", **options)
    assert not model()
    assert not Path("plan-simulated.csv").exists()


@pytest.mark.parametrize(
    ("sheet", "function", "filled"),
    [
        ("a,y\n1,-\n2,-\n", lambda a: a, "a,y,status\n1,1,done\n2,2,done\n"),
        ("a,y\n1,?\n2,n/a\n", lambda **k: {"y": sum(k.values())}, "a,y,status\n1,1,done\n2,2,done\n"),
        ("a,y,comment\n1,,\n2,5,\n", lambda a: 1 / (2 - a), "a,y,comment,status\n1,1,,done\n2,5,,done\n"),
        ("a,b,y\n1,2,\n2,,\n", lambda **k: {"y": sum(k.values())}, "a,b,y,status\n1,2,3,done\n2,,2,done\n"),
        ("run,a,y\n1,5,\n2,5,\n", lambda run, a: run * a, "run,a,y,status\n1,5,5,done\n2,5,10,done\n"),
        ("a,y\nTRUE,\nFALSE,\n", lambda a: 1 if a else 2, "a,y,status\nTRUE,1,done\nFALSE,2,done\n"),
        ("a,y\n4 bar,\n3 bar,\n", lambda a: a, "a [bar],y,status\n4,4,done\n3,3,done\n"),
        ("a,y\n1,\n", lambda a: {"y": a, "status": "ok"}, "a,y,status,simulator's status\n1,1,done,ok\n"),
    ],
)
def test_sheets_as_people_leave_them(model, sheet, function, filled):
    Path("plan.csv").write_text(sheet)
    assert simulate("plan.csv", function, jobs=1).out.read_text() == filled


def test_words_alone_are_no_result(model):
    plan(1)
    assert simulate("plan.csv", lambda a: {"y": "diverged"}).sheet["status"].tolist() == ["failed"]


def test_a_script_that_exits_on_import(model):
    plan(1)
    Path("model.py").write_text("raise SystemExit('usage')")
    with pytest.raises(SetpointError, match=r"cannot be loaded.*usage"):
        simulate("plan.csv", "model.py:simulate")


@pytest.mark.parametrize("how", [{"simulator": "m.py:f"}, {"command": [[sys.executable, "m.py", "{{a}}"]]}])
def test_a_moved_project_keeps_its_runs_and_a_decorated_function_is_watched(model, monkeypatch, tmp_path, how):
    (tmp_path / "old").mkdir()
    monkeypatch.chdir(tmp_path / "old")
    plan(1)
    Path("m.py").write_text(text := "import functools\n@functools.cache\ndef f(a): return 1\nprint('y =', f(0))")
    simulate("plan.csv", **how)
    monkeypatch.chdir(tmp_path)
    monkeypatch.chdir(Path("old").rename("new"))
    assert simulate("plan.csv", **how).tally.made == 0
    Path("m.py").write_text(text.replace("1", "22"))
    assert simulate("plan.csv", **how).sheet["y"].tolist() == [22]


def test_a_larger_budget_or_a_retry_keeps_the_runs_so_far(model):
    licence = Path("licence").absolute()

    def hill(a, b_low):
        return -((a - 6.4) ** 2) - (b_low - 3) ** 2 if a > 2 or licence.exists() else None

    study, factors = Study(None, {n: {"low": 0, "high": 10} for n in ("a", "b_low")}, {"y": "maximize"}), ["a", "b_low"]
    first = simulate(study, hill, budget=12)
    longer = simulate(study, hill, budget=15)
    assert longer.tally.kept == len(first.sheet)
    assert first.failures
    assert longer.sheet[factors][: len(first.sheet)].equals(first.sheet[factors])
    licence.touch()
    again = simulate(study, hill, budget=15, retry=True)
    assert not again.failures
    assert again.sheet[factors][:14].equals(longer.sheet[factors][:14])


def test_the_budget_goes_only_to_the_studys_responses(model):
    runs = pd.DataFrame({"a": range(1, 9), "y": range(1, 9), "extra": [1, None] * 4})
    study = Study(runs, {"a": {"low": 1, "high": 8}}, {"y": "maximize"})
    assert simulate(study, "model.py:simulate", budget=1).tally.made == 0
    with pytest.raises(SetpointError, match="at least 9"):
        simulate(study.with_runs(runs.assign(y=None)), "model.py:simulate", budget=3)
    with pytest.raises(SetpointError, match="with budget=N"):
        simulate(study.with_runs(None), "model.py:simulate")
    assert not model()


def test_the_same_campaign_twice_at_once(model, until):
    plan(100)
    with ThreadPoolExecutor() as pool:
        both = [pool.submit(simulate, "plan.csv", "model.py:simulate") for _ in range(2)]
        until(model)
        Path("go").touch()
        assert [each.result().sheet["y"][0] for each in both] == [100, 100]
        assert model() == [100]


def test_the_built_in_simulator(command):
    Path("plan.csv").write_text(
        "Hole diameter [mm],spray_angle,axial_position,Mean temperature [K]\n2.5,18,60,\n2.5,18,20,\n"
    )
    assert command("simulate", "plan.csv", "--simulator", "spray-cooling", "--set", "resolution=0.5").status == 0
    filled = pd.read_csv("plan-simulated.csv")
    assert filled["Mean temperature [K]"].tolist() == pytest.approx([387.3, 393.9], abs=10)
    assert filled["heat_transfer_coefficient"][0] > filled["heat_transfer_coefficient"][1]


def test_the_adaptive_mode_finds_a_peak_checks_it_and_resumes(model):
    def hill(a, b):
        if a > 9 and b > 9:
            raise ArithmeticError
        return {"y": 100 - (a - 6.5) ** 2 - 2 * (b - 3) ** 2 + 0.3 * a * b}

    study = Study(None, {name: {"low": 0, "high": 10, "step": 0.25} for name in "ab"}, {"y": "maximize"})
    simulation = simulate(study, hill, budget=16)
    assert 15 <= len(simulation.sheet) <= 16
    assert simulation.check.simulated["y"] > 0.995 * hill(7, 3.5)["y"]
    assert simulation.check.simulated == pytest.approx(hill(**simulation.check.result.recommendation.settings))
    again = simulate(study, hill, budget=16, jobs=1)
    assert again.tally.made == 0
    assert again.sheet.equals(simulation.sheet)
    assert "Simulated" in str(again)


def test_the_adaptive_mode_keeps_the_users_columns_and_adds_no_predictions(model):
    def hill(why, y_low):
        return {"y": 100 - (why - 6.5) ** 2 - (y_low - 3) ** 2}

    runs = pd.DataFrame({"why": [0, 0, 10, 10, 5, 2], "y_low": [0, 10, 0, 10, 5, 7], "y_high": range(6)})
    runs["y"] = hill(runs["why"], runs["y_low"])["y"]
    study = Study(runs, {name: {"low": 0, "high": 10, "step": 0.01} for name in ("why", "y_low")}, {"y": "maximize"})
    sheet = simulate(study, hill, budget=3, jobs=1).sheet
    assert set(sheet.columns) == {"run", "block", "status", "why (2)", *runs.columns}
    assert sheet["y_high"].dropna().tolist() == list(range(6))
    assert sheet["why (2)"].iloc[-1] == "the recommended setting"


def test_the_adaptive_mode_stops_if_the_simulator_is_of_no_use(model):
    study = Study(None, {"a": {"low": 1, "high": 9}}, {"strength": "maximize"})
    with pytest.raises(SetpointError, match="gives no strength"):
        simulate(study, "model.py:simulate", budget=30)
    assert len(model()) == 4


@pytest.mark.parametrize(("runs", "budget", "least"), [(0, 1, 5), (0, 2, 5), (0, 4, 5), (2, 2, 3)])
def test_a_budget_too_small_for_a_model_is_refused_before_any_run(model, runs, budget, least):
    table = pd.DataFrame({"a": [1, 2], "y": [1, 2]}) if runs else None
    study = Study(table, {"a": {"low": 1, "high": 9}}, {"y": "maximize"})
    with pytest.raises(SetpointError, match=f"at least {least}"):
        simulate(study, "model.py:simulate", budget=budget)
    assert not model()
    assert simulate(study, lambda a: a, budget=least).tally.made >= least - 1


def test_a_row_of_dashes_is_no_run(model):
    Path("plan.csv").write_text("a,b,y\n-,-,\n1,2,\n3,4,\n")
    assert simulate("plan.csv", "model.py:simulate").sheet["y"].dropna().tolist() == [2, 12]
