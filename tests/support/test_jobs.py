import io
import os
import sys
import time

import pytest

from setpoint._support.jobs import bars
from setpoint._support.jobs.processes import as_processes_end
from setpoint._support.jobs.threads import map_in_threads


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_outcomes_keep_their_order():
    def slow_first(item):
        time.sleep(0.02 * (item == 0))
        return item**2

    assert list(map_in_threads(slow_first, range(20), 3, "")) == [item**2 for item in range(20)]


def test_a_workers_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(map_in_threads(lambda item: 1 / item, [2, 1, 0], 2, ""))


@pytest.mark.parametrize(("stream", "shown"), [(Terminal, True), (io.StringIO, False)])
def test_a_bar_shows_only_on_a_terminal(monkeypatch, stream, shown):
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr(bars, "_PATIENCE", -1)
    monkeypatch.setenv("TERM", "xterm")
    list(map_in_threads(abs, [1, 2], 1, "Fitting [red]"))
    assert ("Fitting [red]" in sys.stderr.getvalue()) == shown
    assert bool(sys.stderr.getvalue()) == shown


def test_a_crashed_process_costs_only_its_own_item():
    def work(item):
        return os._exit(1) if item == 3 else item**2

    outcomes = dict(as_processes_end(work, range(9), 2, "", lambda item: None))
    assert outcomes == {item: None if item == 3 else item**2 for item in range(9)}
