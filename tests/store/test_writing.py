import os
import signal
from pathlib import Path

import pytest

from setpoint._support.store.writing import write_files
from setpoint.errors import OutputError


@pytest.fixture
def earlier(tmp_path):
    write_files({tmp_path / "a": b"old", tmp_path / "b": b"old"})
    return {tmp_path / "a": b"new", tmp_path / "b": b"new"}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("failure", "raised"), [(OSError(28, "No space"), OutputError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_failure_midway_leaves_every_earlier_file(tmp_path, earlier, monkeypatch, failure, raised):
    calls = []

    def fail_second(_):
        calls.append(1)
        if len(calls) == 2:
            raise failure

    monkeypatch.setattr(os, "fsync", fail_second)
    with pytest.raises(raised):
        write_files(earlier)
    assert contents(tmp_path) == {"a": b"old", "b": b"old"}


def test_an_interrupt_while_moving_waits_until_all_are_moved(tmp_path, earlier, monkeypatch):
    move = Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: (move(*paths), signal.raise_signal(signal.SIGINT)))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        write_files(earlier)
    signal.signal(signal.SIGINT, previous)
    assert contents(tmp_path) == {"a": b"new", "b": b"new"}


def test_an_input_is_never_replaced_under_another_name(tmp_path, earlier):
    with pytest.raises(OutputError, match="is an input"):
        write_files(earlier, inputs=[tmp_path / ".." / tmp_path.name / "b"])
    assert contents(tmp_path) == {"a": b"old", "b": b"old"}


def test_a_file_in_place_of_the_folder_is_named(tmp_path, earlier):
    with pytest.raises(OutputError, match="not a folder"):
        write_files({tmp_path / "a" / "c": b""})
