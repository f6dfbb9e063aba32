"""Commands whose output is full, closed or redirected."""

import codecs
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from setpoint.cli import app as commands

PREDICT = ["predict", "model.setpoint", "new.csv"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, ultrasonic, example):
    monkeypatch.chdir(tmp_path)
    ultrasonic.model.save("model.setpoint")
    pd.read_csv(example / "runs.csv").to_csv("new.csv", index=False)


def setpoint(words, redirection="", **streams):
    line = ["sh", "-c", f'exec "$@" {redirection}', "sh", sys.executable, "-m", "setpoint", *map(str, words)]
    return subprocess.run(line, stderr=subprocess.PIPE, encoding="utf-8", timeout=300, **streams)


@pytest.mark.parametrize("words", [["--version"], ["run", "--help"], PREDICT, ["serve", "--port", "0"]], ids=str)
@pytest.mark.parametrize(("redirection", "reason"), [(">/dev/full", "No space left"), (">&-", "It is closed")])
def test_output_that_cannot_be_written_is_one_message(words, redirection, reason):
    done = setpoint(words, redirection)
    assert done.stderr.splitlines()[-1].startswith(f"Error: Standard output cannot be written. {reason}")
    assert "Traceback" not in done.stderr
    assert done.returncode == 2


@pytest.mark.parametrize("words", [["--help"], PREDICT], ids=str)
def test_a_reader_that_has_gone_ends_the_command_quietly(words):
    reader, writer = os.pipe()
    os.close(reader)
    done = setpoint(words, stdout=writer)
    os.close(writer)
    assert [line for line in done.stderr.splitlines() if not line.startswith("Note:")] == []
    assert done.returncode == 141


def test_results_are_written_though_they_cannot_be_printed(example):
    assert setpoint(["run", example / "study.toml", "--out", "results"], ">/dev/full").returncode == 2
    assert Path("results/model.setpoint").exists()


@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-"])
def test_messages_that_cannot_be_written_change_neither_output_nor_status(redirection):
    done = setpoint(["predict", "model.setpoint", "missing.csv"], redirection, stdout=subprocess.PIPE)
    assert (done.returncode, done.stdout) == (2, "")


def test_a_campaign_runs_with_every_stream_closed():
    Path("model.py").write_text("def simulate(a):\n    print(a)\n    return 2 * a")
    Path("plan.csv").write_text("a,y\n1,\n2,\n")
    setpoint(["simulate", "plan.csv", "--simulator", "model.py:simulate"], "<&- >&- 2>&-")
    assert pd.read_csv("plan-simulated.csv")["y"].tolist() == [2, 4]


@pytest.mark.parametrize(
    ("column", "cell", "is_marked"),
    [("Ra [µm]", 1, True), ("remark", "burr of 5 µm", True), ("remark", "plain", False)],
)
def test_csv_in_a_file_has_the_mark_that_excel_needs(column, cell, is_marked):
    pd.read_csv("new.csv").assign(**{column: cell}).to_csv("new.csv", index=False)
    piped = setpoint(PREDICT, stdout=subprocess.PIPE).stdout
    setpoint(PREDICT, ">out.csv")
    assert Path("out.csv").read_bytes().startswith(codecs.BOM_UTF8) == is_marked
    assert Path("out.csv").read_text(encoding="utf-8-sig") == piped


def test_arguments_are_not_expanded_as_wildcards(command, monkeypatch):
    """Typer does so only on Windows, so the test can only look at what it is told."""
    told = {}
    monkeypatch.setattr(commands, "app", lambda **options: sys.exit(told.update(options)))
    command("anova", "runs.csv", "--terms", "A*B")
    assert told["windows_expand_args"] is False
