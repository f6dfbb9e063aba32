"""Who can read the studies' files, and how long their paths get."""

import os
import webbrowser
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

from setpoint import Study
from setpoint.starting.files import example_files
from setpoint.web.library import StudyLibrary
from setpoint.web.opening import opened_in_browser

LONG = "Trials of the new die, with all the corrections from the laboratory " * 4


def open_to_others(folder):
    """Windows keeps no such modes."""
    paths = [folder, *folder.rglob("*")]
    return [path for path in paths if os.name == "posix" and path.stat().st_mode & 0o077]


def folder_of_an_earlier_release(library, name, trials):
    folder = library / "2026-11-30-0123abcd"
    (folder / "earlier").mkdir(parents=True)
    trials.to_csv(folder / name, index=False)
    trials.to_csv(folder / "earlier" / "2026-11-30-101500-ab12-runs.csv", index=False)
    text = f'data = "{name}"\n[factors]\na = {{ high = 9 }}\nb = {{}}\n[responses]\nstrength = {{ at_least = 55 }}\n'
    (folder / "study.toml").write_text(text)
    return folder


def test_new_studies_are_for_their_owner_alone(tmp_path, trials):
    library = StudyLibrary(tmp_path / "studies", None)
    project = library.new()
    for rows in (30, 20):
        project.receive({"trials.csv": trials.head(rows).to_csv(index=False).encode()})
    project.folder.keep_confirmation("check.csv", b"a,b\n1,2\n")
    assert len(list(library.path.rglob("*.csv"))) >= 3
    assert open_to_others(library.path) == []


def test_older_studies_are_closed_and_open_whole(tmp_path, trials):
    name = "x" * (196 if os.name == "posix" else 60) + ".csv"
    folder = folder_of_an_earlier_release(tmp_path / "studies", name, trials)
    library = StudyLibrary(folder.parent, None)
    library.make_private()
    project = library.find(folder.name)
    assert open_to_others(library.path) == []
    assert project.problem == ""
    assert len(project.reading.table) == 30
    assert Study.from_file(folder / "study.toml").spec.data == name


def test_a_folder_with_other_things_in_it_keeps_its_mode(tmp_path, trials):
    folder = folder_of_an_earlier_release(tmp_path / "shared", "runs.csv", trials)
    notes = folder.parent / "notes.txt"
    notes.write_text("")
    modes = [path.stat().st_mode for path in (folder.parent, notes)]
    StudyLibrary(folder.parent, None).make_private()
    assert [path.stat().st_mode for path in (folder.parent, notes)] == modes
    assert open_to_others(folder) == []


def test_the_browser_gets_in_without_the_token_on_its_command_line(browser, server, tmp_path, monkeypatch):
    addresses = []
    monkeypatch.setattr(webbrowser, "open", addresses.append)
    with opened_in_browser(server.link, tmp_path / "studies"), browser.new_context() as context:
        (address,) = addresses
        assert server.link.partition("token=")[2] not in address
        assert open_to_others(tmp_path / "studies") == []
        page = context.new_page()
        page.goto(address, wait_until="commit")
        expect(page.locator(".title")).to_contain_text("From your trials", timeout=60_000)
        assert page.url == f"{server.url}/"
    assert not Path(url2pathname(urlsplit(address).path)).exists()


@pytest.mark.parametrize("stem", [LONG, "试验" * 100, "🔧" * 100], ids=["words", "Chinese", "emoji"])
def test_paths_stay_short_enough_for_windows(tmp_path, trials, monkeypatch, stem):
    drafts = []
    move = os.replace
    monkeypatch.setattr(os, "replace", lambda draft, target: (drafts.append(draft), move(draft, target)))
    library = StudyLibrary(tmp_path / ("d" * max(150 - len(str(tmp_path)), 1)), None)
    project = library.new()
    for ending, rows in (("1.csv", 30), ("1.csv", 20), ("2.csv", 10)):
        project.receive({stem + ending: trials.head(rows).to_csv(index=False).encode()})
    project.folder.keep_confirmation(f"{stem}.csv", b"a,b\n1,2\n")
    assert len(drafts) >= 5
    assert max(len(str(path).encode("utf-16-le")) // 2 for path in [*drafts, *library.path.rglob("*")]) < 260
    assert len(list(project.folder.path.glob("*.csv"))) == 2
    assert len(StudyLibrary(library.path, None).find(project.key).reading.table) == 10


def test_a_study_file_finds_tables_whose_names_were_cut(tmp_path):
    files = example_files("spot-welding")
    text = files["study.toml"].replace(b"generated-", LONG.encode())
    project = StudyLibrary(tmp_path, None).new()
    project.receive({"study.toml": text, f"{LONG}welds.csv": files["generated-welds.csv"]})
    project.receive({f"{LONG}grades.csv": files["generated-grades.csv"]})
    assert project.problem == ""
    assert Study.from_file(project.folder.study_file).source.grades is not None
