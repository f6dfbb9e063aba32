"""The worker that the app and the simulators share, and its pool."""

import os
import subprocess
import sys
from contextlib import closing
from functools import partial

import pytest

from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.pool import WorkerPool
from setpoint._support.jobs.worker import JobError, Worker, WorkerDiedError
from setpoint.errors import SetpointError, SpecError
from setpoint.messages import Option

UNGUARDED_SCRIPT = """
from setpoint._support.jobs.worker import Worker

print("started")

def answer():
    return 42

worker = Worker("os")
print(worker.do(answer))
worker.end()
"""


@pytest.fixture
def worker():
    worker = Worker("os")
    yield worker
    worker.end()


def test_an_error_keeps_its_options_and_the_worker_goes_on(worker):
    def refuse():
        raise SpecError("Ask for ", Option("centre_points", 3), ".")

    with pytest.raises(SetpointError) as caught:
        worker.do(refuse)
    assert str(caught.value) == "Ask for centre_points=3."
    assert caught.value.spelled("app") == "Ask for “Centre points” 3."
    with pytest.raises(JobError, match="ZeroDivisionError"):
        worker.do(lambda: 1 / 0)
    assert worker.do(lambda: print("not a reply") or 7) == 7


def test_progress_reaches_the_watcher(worker):
    def work():
        with progress("Counting", 2):
            return "counted"

    told = []
    assert worker.do(work, lambda label, share: told.append((label, share))) == "counted"
    assert told == [("Counting", 0.0)]


def test_a_crash_gives_its_exit_status(worker):
    with pytest.raises(WorkerDiedError) as caught:
        worker.do(lambda: os._exit(3))
    assert caught.value.status == 3
    assert not worker.alive


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(UNGUARDED_SCRIPT)
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60, check=True)
    assert (done.stdout + done.stderr).split() == ["started", "42"]


def test_a_pool_lends_a_live_worker_again_and_replaces_a_dead_one():
    with closing(WorkerPool(partial(Worker, "os"))) as pool:
        first = pool.take()
        pool.give_back(first)
        assert pool.take() is first
        first.end()
        pool.give_back(first)
        second = pool.take()
        assert second.alive
    assert not second.alive
    with pytest.raises(InterruptedError):
        pool.take()


def test_a_pool_with_one_spare_ends_the_others():
    with closing(WorkerPool(partial(Worker, "os"), one_spare=True)) as pool:
        first = pool.take()
        second = pool.take()
        pool.give_back(first)
        pool.give_back(second)
        assert first.alive
        assert not second.alive
