"""The app's state, without a browser."""

import os
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace

import pandas as pd
import pytest

from setpoint import SetpointError
from setpoint._support.jobs.bars import progress
from setpoint._support.numerals import read_number
from setpoint.spec.file import parse_spec, read_spec
from setpoint.starting.files import example_files
from setpoint.web import work
from setpoint.web.folder import bare_name
from setpoint.web.form import Form
from setpoint.web.library import StudyLibrary
from setpoint.web.tasks import Workers


@pytest.fixture(scope="module")
def workers():
    with closing(Workers()) as workers:
        yield workers


@pytest.fixture
def library(tmp_path, workers):
    return StudyLibrary(tmp_path / "studies", workers)


@pytest.fixture
def project(library, trials):
    (project := library.new()).receive({"trials.csv": trials.to_csv(index=False).encode()})
    return project


def entry(project, name):
    return next(entry for entry in project.form.entries if entry.name == name)


def wait(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_every_shipped_study_file_passes_through_the_form_unchanged(example):
    paths = list(example.parent.glob("*/*.toml"))
    for spec in map(read_spec, paths):
        made = Form.of(spec).spec(None)
        plain = {name: replace(f, category=spec.factors[name].category) for name, f in made.factors.items()}
        assert replace(made, factors=plain) == spec and list(made.factors) == list(spec.factors)
    assert len(paths) >= 9


def test_typed_numbers():
    assert [read_number(text, "low") for text in ("0,35", " 1.500 ", "−2e3", "0,125")] == [0.35, 1.5, -2000, 0.125]
    for text in ("1,500", "5 mm", "nan", "1,2,3", "1.000,5", ""):
        with pytest.raises(SetpointError, match="low"):
            read_number(text, "low")


def test_a_wrong_field_stops_a_run_and_leaves_the_saved_study(project):
    saved = project.folder.study_file.read_text()
    entry(project, "a").typed |= {"low": "8", "high": "2"}
    with pytest.raises(SetpointError, match="low = 8 is above high = 2"):
        project.start("run", work.run)
    assert project.folder.study_file.read_text() == saved and not project.text and not project.task


def test_a_newer_table_keeps_the_roles_and_the_older_table(project, trials, library):
    entry(project, "strength").typed["goal"] = "maximize"
    project.revise()
    project.receive({"trials.csv": b"x,y\n1,2\n3,4\n"})
    assert 'no column "strength"' in project.check.problem
    project.receive(
        {"more.csv": trials.rename(columns=str.upper).assign(extra=1).to_csv(index=False, sep=";").encode()}
    )
    assert not project.check.problem and [e.name for e in project.form.entries if e.role == "unused"][-1] == "extra"
    assert pd.read_csv(next((project.folder.path / "earlier").iterdir())).equals(trials)
    restarted = StudyLibrary(library.path, None)
    assert restarted.find(project.key).text == project.text and 'strength = { goal = "maximize" }' in project.text
    assert [listed.title for listed in restarted.listed()] == ["more.csv"]


def test_a_choice_of_sheet_is_offered_and_saved(library, trials, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx", engine="openpyxl") as book:
        trials.to_excel(book, sheet_name="May", index=False)
        trials[["b", "cost"]].to_excel(book, sheet_name="June", index=False)
    (project := library.new()).receive({path.name: path.read_bytes()})
    assert project.reading.sheets == ["May", "June"] and project.check.problem.endswith("with “Sheet”.")
    for sheet, width in (("May", 5), ("June", 2)):
        project.form.options["sheet"] = sheet
        project.read()
        assert len(project.form.entries) == width and read_spec(project.folder.study_file).sheet == sheet


def test_numbers_that_were_misread_once_stay_a_range(project, trials):
    entry(project, "strength").typed["goal"] = "maximize"
    project.revise()
    text = project.text
    for table in (trials.assign(a=[f"lot {k % 3}x" for k in range(len(trials))]), trials):
        project.receive({"trials.csv": table.to_csv(index=False).encode()})
    assert project.text == text


def test_roles_of_a_wrong_table_can_be_guessed_again(project):
    entry(project, "strength").typed["goal"] = "maximize"
    project.revise()
    project.receive({"right.csv": b"speed,wear\n1,2\n3,4\n5,7\n"})
    assert "strength" in project.form.missing
    project.guess_again()
    assert [(e.name, e.role) for e in project.form.entries] == [("speed", "range"), ("wear", "response")]
    assert "maximize" in next((project.folder.path / "earlier").glob("*.toml")).read_text()


def test_a_study_file_that_was_edited_outside_is_set_aside(project, library):
    StudyLibrary(library.path, None).find(project.key)
    assert not (project.folder.path / "earlier").exists()
    project.folder.study_file.write_text(edited := f"folds = 3\n{project.text}")
    project.revise()
    assert [path.read_text() for path in (project.folder.path / "earlier").iterdir()] == [edited]


def test_messages_name_fields_and_no_path_of_the_server(project, library):
    entry(project, "strength").typed["goal"] = "target"
    project.revise()
    assert project.check.problem == '"strength" needs its target.'
    (project.folder.path / "earlier").write_text("")
    with pytest.raises(SetpointError, match="cannot be written") as refusal:
        project.receive({"trials.csv": b""})
    assert str(library.path) not in str(refusal.value)


def test_a_study_file_brings_its_grades(library):
    files = example_files("spot-welding")
    (project := library.new()).receive({name: files[name] for name in ("study.toml", "generated-welds.csv")})
    assert "generated-grades.csv. Drop that file" in project.check.problem
    project.receive({"generated-grades.csv": files["generated-grades.csv"]})
    assert project.check.has_runs and not project.check.problem
    assert read_spec(project.folder.study_file).materials == parse_spec(files["study.toml"], "").materials


def test_names_from_a_browser_stay_inside_the_folder(library, trials, tmp_path):
    trials.to_csv(secret := tmp_path / "secret.csv", index=False)
    for path in (secret.as_posix(), "../../secret.csv", "..\\\\..\\\\secret.csv"):
        text = f'data = "{path}"\nmaterials = {{ table = "{path}", columns = ["a"] }}\n[responses]\ncost = {{}}'
        (project := library.new()).receive({"study.toml": text.encode()})
        spec = read_spec(project.folder.study_file)
        assert project.reading.table is None and spec.data == spec.materials.table == "secret.csv"
        assert str(tmp_path) not in project.check.problem
    for name in ("..", "", "C:x", "NUL.csv", "Study.TOML", "earlier", "a\0b", "é" * 300, "/"):
        (path := project.folder.table(name)).write_text("")
        assert path.parent == project.folder.path and bare_name(path.name) == path.name
    assert read_spec(project.folder.study_file) == spec


def test_a_job_shows_progress_can_be_cancelled_and_may_crash(project):
    def endless(study):
        with progress("Waiting", 2) as advance:
            time.sleep(0.1)
            advance()
            time.sleep(1000)

    project.start("run", endless)
    wait(lambda: project.task.progress == ("Waiting", 0.5))
    project.cancel()
    assert not project.busy and not project.outcomes and not project.refusals
    project.start("suggest", endless)
    project.start("run", lambda study: os._exit(1))
    wait(lambda: not project.busy)
    assert "another job was started" in project.refusals.pop("suggest")
    assert "crashed" in project.refusals["run"]
    project.start("run", work.run)
    wait(lambda: not project.busy)
    assert project.is_current("run") and not project.refusals
    entry(project, "a").typed["high"] = "9"
    project.revise()
    assert project.result and not project.is_current("run")
    project.start("confirm", lambda model: work.JobOutput(), project.result.model)
    wait(lambda: not project.busy)
    assert "confirm" in project.outcomes and not project.is_current("confirm")


def test_a_busy_worker_ends_with_its_parent():
    """The worker shares the pipe for errors, which stays open while it lives."""
    script = """
import os, time
from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.worker import Worker

def endless():
    with progress("Waiting", 2):
        time.sleep(100)

Worker("os").do(endless, lambda *told: os._exit(7))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60, check=False).returncode == 7


def test_a_guessed_factor_that_may_be_an_outcome_is_named_until_it_is_settled(library, cases):
    project = library.new()
    project.receive({"runs.csv": (cases / "tables/outcome-first.csv").read_bytes()})
    (warning,) = project.warnings
    assert warning.startswith('"bead_width" may be a measured outcome')
    assert project.doubts == (warning,)

    entry(project, "bead_width").role = "response"
    project.revise()
    assert (project.problem, project.warnings) == ("", [])

    entry(project, "bead_width").role = "range"
    entry(project, "bead_width").typed |= {"low": "4", "high": "6"}
    project.revise()
    assert (project.problem, project.warnings) == ("", [])
