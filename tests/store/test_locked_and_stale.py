"""Writing beside other programs: files that they hold, and drafts that they left."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from setpoint._support.store import locks
from setpoint._support.store.writing import write_files
from setpoint.errors import OutputError

STALLED_WRITER = """
import os, sys
from pathlib import Path
from setpoint._support.store.writing import write_files

os.fsync = lambda _: print(flush=True) or sys.stdin.read()
write_files({Path("theirs"): b"whole"})
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def files(tmp_path):
    write_files({tmp_path / "a": b"old", tmp_path / "c": b"old"})
    return {tmp_path / name: b"new" for name in "abc"}


@pytest.fixture
def refuse_moves(monkeypatch):
    """Refuse to replace a file, as Windows does while a reader has it open, for each True in that file's list."""
    monkeypatch.setattr(locks, "PAUSES", (0, 0, 0))
    move = Path.replace

    def refuse(**answers):
        def replace(draft, target):
            if answers.get(target.name) and answers[target.name].pop(0):
                raise PermissionError(errno.EACCES, "Access is denied")
            return move(draft, target)

        monkeypatch.setattr(Path, "replace", replace)

    return refuse


def test_a_brief_lock_is_waited_out(tmp_path, files, refuse_moves):
    refuse_moves(c=[True] * 3)
    write_files(files)
    assert contents(tmp_path) == {"a": b"new", "b": b"new", "c": b"new"}


def test_a_lasting_lock_is_named_and_every_file_is_as_before(tmp_path, files, refuse_moves):
    refuse_moves(c=[True] * 9)
    with pytest.raises(OutputError, match=r"c cannot be written.*Close it"):
        write_files(files)
    assert contents(tmp_path) == {"a": b"old", "c": b"old"}


def test_a_file_that_cannot_be_put_back_is_named(files, refuse_moves):
    refuse_moves(a=[False] + [True] * 9, c=[True] * 9)
    with pytest.raises(OutputError, match="a will be newer"):
        write_files(files)


@pytest.mark.parametrize(("killed", "left"), [(True, ["ours"]), (False, ["ours", "theirs"])])
def test_a_draft_is_cleared_only_once_its_writer_has_ended(tmp_path, killed, left):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", STALLED_WRITER], cwd=tmp_path, **pipes) as writer:
        writer.stdout.readline()
        assert len(list(tmp_path.glob(".*.part"))) == 1
        if killed:
            writer.kill()
            writer.wait()
        write_files({tmp_path / "ours": b""})
    assert sorted(contents(tmp_path)) == left


def test_a_draft_of_an_unknown_writer_goes_by_its_age_and_other_files_stay(tmp_path):
    old = [".report.html.0badf00d.part", "bracket.part", ".bracket.v2.part"]
    for name in [*old, ".pareto.csv.0badf00d.part"]:
        (tmp_path / name).touch()
    for name in old:
        os.utime(tmp_path / name, (1e9, 1e9))
    write_files({tmp_path / "ours": b""})
    assert sorted(contents(tmp_path)) == [".bracket.v2.part", ".pareto.csv.0badf00d.part", "bracket.part", "ours"]
