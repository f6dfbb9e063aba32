"""Campaigns among Windows' encodings, paths and locked files, imitated on any system."""

import errno
import sys
from pathlib import Path

import pandas as pd
import pytest

from setpoint import SetpointError, Study, simulate
from setpoint import _command_lines as command_lines
from setpoint._support.store import locks
from setpoint.simulation.readings import Reading

ONE_RUN = pd.DataFrame({"a": [1]})
ENCODINGS = ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def lock(monkeypatch):
    """Make files of one name refuse to open, so many times or until the returned list is cleared."""
    monkeypatch.setattr(locks, "PAUSES", (0, 0, 0))
    opening = Path.open

    def lock(name, times=10_000):
        refusals = [name] * times

        def open_unless_locked(path, *arguments, **keywords):
            if path.name == name and refusals and path.exists():
                refusals.pop()
                raise PermissionError(errno.EACCES, "Permission denied", str(path))
            return opening(path, *arguments, **keywords)

        monkeypatch.setattr(Path, "open", open_unless_locked)
        return refusals

    return lock


def writing(text, encoding, file=None):
    stream = f"open({file!r}, 'wb')" if file else "sys.stdout.buffer"
    return [
        sys.executable,
        "-c",
        f"import sys; {stream}.write(bytes.fromhex('{text.encode(encoding).hex()}'))",
        "{{a}}",
    ]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("file", [None, "results.txt"])
def test_a_result_keeps_its_name_in_any_encoding(encoding, file):
    step = writing("Solver 2.1\r\nRa [µm] = 0.4\r\nT = 21 °C\r\n", encoding, file)
    sheet = simulate(ONE_RUN, command=[step]).sheet
    assert sheet[["Ra [µm]", "T [°C]"]].values.tolist() == [[0.4, 21]]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_pattern_matches_the_end_of_a_line_after_a_step_in_another_encoding(encoding):
    steps = [writing("meshed σ\n", "utf-8"), writing("Ra [µm] 0.1 0.4\r\ndone\r\n", encoding)]
    assert simulate(ONE_RUN, command=steps, read={"y": r":µm.* (\S+)$"}).sheet["y"][0] == 0.4


def test_json_in_cp1252():
    step = writing('{"Ra [µm]": 0.4}', "cp1252", "results.json")
    assert simulate(ONE_RUN, command=[step]).sheet["Ra [µm]"][0] == 0.4


def test_a_template_in_utf_16_is_filled_in():
    Path("results.in").write_bytes("σ = {{a / 4}}\r\n".encode("utf-16"))
    step = [sys.executable, "-c", "import os; os.rename('results.in', 'results.txt')"]
    assert simulate(ONE_RUN, command=[step], templates="results.in").sheet["σ"][0] == 0.25


def test_a_function_may_print_what_the_code_page_lacks(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert simulate(ONE_RUN, lambda a: print("σ =", a) or a).sheet["result"][0] == 1
    (log,) = Path().rglob("setpoint.log")
    assert log.read_text(encoding="utf-8") == "σ = 1\n"


@pytest.mark.parametrize(
    ("how", "file", "pattern"),
    [
        (r"C:\Users\O'Neil\job.dat:Force: (\S+)", r"C:\Users\O'Neil\job.dat", r"Force: (\S+)"),
        ("d:/out/job.dat:Force", "d:/out/job.dat", "Force"),
        (r"f:\d+", "f", r"\d+"),
        (":Force:", "", "Force:"),
    ],
)
def test_the_colon_of_a_drive_belongs_to_the_file(monkeypatch, how, file, pattern):
    monkeypatch.setattr(command_lines, "WINDOWS", True)
    reading = Reading.of("y", how)
    assert (reading.file, reading.pattern.pattern) == (file, pattern)


def test_a_file_that_all_runs_share_gives_each_its_own_result(tmp_path):
    """The solver fails if another is under way, and writes nothing for 0."""
    shared, busy = (tmp_path / "job.dat").as_posix(), (tmp_path / "busy").as_posix()
    script = f"import os, time; os.mkdir({busy!r}); {{{{a}}}} and open({shared!r}, 'w').write('y {{{{a}}}}')"
    step = [sys.executable, "-c", f"{script}; time.sleep(0.2); os.rmdir({busy!r})"]
    sheet = simulate(pd.DataFrame({"a": [1, 2, 0, 3]}), command=[step], read={"y": f"{shared}:y"}, jobs=4).sheet
    assert sheet["y"].fillna(-1).tolist() == [1, 2, -1, 3]
    assert "did not write" in sheet["failure note"][2]


def test_a_sheet_that_is_open_ends_no_campaign_and_is_named_at_the_end(lock):
    study = Study(None, {"a": {"low": 0, "high": 10}}, {"y": "maximize"})

    def hill(a):
        return -((a - 6) ** 2)

    refusals = lock("simulated.csv")
    with pytest.raises(SetpointError, match=r"simulated.csv is locked.*Close it"):
        simulate(study, hill, budget=8)
    refusals.clear()
    again = simulate(study, hill, budget=8)
    assert again.tally.made == 0
    assert len(pd.read_csv("simulated.csv")) == again.tally.kept >= 7


@pytest.mark.parametrize("name", ["simulated.csv", "sheets.jsonl", "setpoint.json", "job.inp"])
def test_a_file_that_a_scanner_holds_for_a_moment_is_tried_again(lock, name):
    Path("job.inp").write_text("{{a}}")
    arguments = {"command": [writing("y = 2", "ascii")], "templates": "job.inp"}
    simulate(ONE_RUN, **arguments)
    refusals = lock(name, times=2)
    again = simulate(ONE_RUN, **arguments)
    assert not refusals
    assert (again.tally.made, again.sheet["y"][0]) == (0, 2)


def test_a_finished_run_whose_record_is_locked_is_named_and_kept(lock):
    step = writing("y = 2", "ascii")
    simulate(ONE_RUN, command=[step])
    (record,) = Path().rglob("setpoint.json")
    before = record.read_bytes()
    refusals = lock("setpoint.json")
    assert "setpoint.json is locked" in str(simulate(ONE_RUN, command=[step], retry=True))
    refusals.clear()
    assert record.read_bytes() == before


def test_a_percent_cell_keeps_its_unit_in_the_sheet():
    Path("plan.csv").write_text("a,y\n4.5%,\n6%,\n")
    assert simulate("plan.csv", lambda a: a).out.read_text() == "a [%],y,status\n4.5,4.5,done\n6,6,done\n"
