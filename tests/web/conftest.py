import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def serving():
    """Start `setpoint serve` on a free port. It must stop cleanly on Ctrl-C, having logged no fault."""

    @contextmanager
    def serving(folder, *words):
        with (folder / "server.log").open("w+") as log:
            words = [sys.executable, "-m", "setpoint", "serve", "--port", "0", *map(str, words)]
            with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True) as process:
                try:
                    link = process.stdout.readline().split()[1]
                    port = int(re.search(r":(\d+)/", link)[1])
                    bearer = {"Authorization": f"Bearer {link.partition('token=')[2]}"}
                    url = f"http://127.0.0.1:{port}"
                    yield SimpleNamespace(link=link, port=port, url=url, folder=folder, bearer=bearer)
                finally:
                    process.send_signal(signal.SIGINT)
                    status = process.wait(20)
            log.seek(0)
            assert (status, [line for line in log if not line.endswith(" not found\n")]) == (0, [])

    return serving


@pytest.fixture(scope="session")
def server(serving, ultrasonic, tmp_path_factory):
    ultrasonic.model.save((folder := tmp_path_factory.mktemp("served")) / "model.setpoint")
    with serving(folder, "model.setpoint") as running:
        yield running
