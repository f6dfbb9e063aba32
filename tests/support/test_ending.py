"""Workers end with their parent, and waiting for them can be interrupted."""

import _thread
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest

from setpoint._support.jobs.processes import as_ready
from setpoint._support.jobs.stopping import apart, end_tree
from setpoint._support.jobs.threads import map_in_threads

WORK = """
import pathlib, subprocess, sys, time
import setpoint
from setpoint._support.jobs.processes import map_in_processes
from setpoint._support.jobs.worker import Worker

def work(item=0):
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    pathlib.Path(HERE, "started").touch()
    time.sleep(600)

def run(a):
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    pathlib.Path(HERE, "started").touch()
    while not pathlib.Path(HERE, "killed").exists():
        time.sleep(0.01)
    return a

HERE = pathlib.Path.cwd()
pathlib.Path("plan.csv").write_text("a,y\\n1,\\n2,\\n")
"""


def lives(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def until(condition):
    deadline = time.monotonic() + 120
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@pytest.mark.parametrize(
    "start",
    [
        "map_in_processes(work, [1, 2], 2, '')",
        "Worker('json').do(work, print)",
        "Worker('json').do(lambda: map_in_processes(work, [1, 2], 2, ''), print)",
        "setpoint.simulate('plan.csv', run, jobs=1)",
    ],
)
def test_nothing_outlives_a_killed_parent(tmp_path, start):
    with subprocess.Popen([sys.executable, "-c", WORK + start], cwd=tmp_path) as parent:
        started = until((tmp_path / "started").exists)
        family = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
        (tmp_path / "killed").touch()
        all_ended = until(lambda: not any(map(lives, family)))
        for member in filter(lives, family):
            member.kill()
    assert started
    assert len(family) >= 2
    assert all_ended


def test_a_tree_is_ended_without_process_groups(tmp_path):
    with subprocess.Popen([sys.executable, "-c", WORK + "work()"], cwd=tmp_path) as parent:
        assert until((tmp_path / "started").exists)
        (child,) = psutil.Process(parent.pid).children()
        end_tree(parent.pid)
    assert until(lambda: not lives(child))


def test_on_windows_a_worker_is_out_of_the_consoles_reach(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0x200, raising=False)
    monkeypatch.setattr(subprocess, "CREATE_NO_WINDOW", 0x8000000, raising=False)
    assert apart() == {"creationflags": 0x8000200}


@pytest.mark.parametrize(
    "outcomes", [lambda work: map_in_threads(work, [0, 1], 2, ""), lambda work: as_ready(work, [0, 1], 2, "", print)]
)
def test_ctrl_c_is_noticed_while_the_work_goes_on(outcomes):
    """`interrupt_main` only sets a flag, and wakes no wait: just as Ctrl-C does on Windows."""
    noticed, finished = threading.Event(), threading.Event()

    def work(item):
        if item:
            time.sleep(0.2)
            _thread.interrupt_main()
        noticed.wait(60)
        finished.set()

    with pytest.raises(KeyboardInterrupt):
        list(outcomes(work))
    assert not finished.is_set()
    noticed.set()
