"""The manual's snippets run."""

import re
from pathlib import Path

import pytest

from setpoint import Study

ROOT = Path(__file__).parent.parent


def snippets(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_snippets(command, capsys, page):
    command("example", "ultrasonic-rolling", "demo")
    for snippet in snippets(page, "python"):
        exec(snippet, {})
    assert "pressure" in capsys.readouterr().out


def test_the_study_file_snippet(command):
    command("example", "ultrasonic-rolling", ".")
    Path("study.toml").write_text(snippets("docs/study-file.md", "toml")[0])
    result = Study.from_file("study.toml").run()
    settings = result.recommendation.settings
    assert settings["speed"] * settings["feed"] >= 10
    assert result.advice.today.predictions["cycle_time"].mean == pytest.approx(110 * 2 / 18)


def test_ci_runs_the_readmes_test_command():
    assert snippets("README.md", "sh")[1].strip() in (ROOT / ".ci" / "run").read_text()
