import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from setpoint import Study

expect.set_options(timeout=60_000)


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


@pytest.fixture
def server_of_noise(serving, trials, tmp_path):
    """It serves a model in which luck has the verdict none."""
    Study(trials, ["a", "b"], ["cost", "luck"]).fit(jobs=1).save(tmp_path / "model.setpoint")
    with serving(tmp_path, "model.setpoint") as running:
        yield running


class App:
    def __init__(self, page):
        self.page = page

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def drop(self, path):
        with self.page.expect_file_chooser() as chooser:
            self.page.locator(".drop").click()
        chooser.value.set_files(path)

    def fill(self, place, **fields):
        row = self.page.get_by_role("group", name=place, exact=True) if isinstance(place, str) else place
        for label, value in fields.items():
            field = row.get_by_label(label.replace("_", " "), exact=True)
            if label in ("Role", "Goal"):
                field.click()
                self.page.get_by_role("option", name=value).click()
                expect(self.page.get_by_role("option")).to_have_count(0)
            else:
                field.fill(value)

    def download(self, title):
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name=title).click()
        download.value.save_as(path := Path(download.value.suggested_filename))
        return path

    def sees(self, text):
        expect(self.page.locator(".sheet")).to_contain_text(text)

    @property
    def report(self):
        return self.page.frame_locator("iframe")


@pytest.fixture
def app(browser, server, tmp_path, monkeypatch):
    """It must log no error, and ask nothing of any other server."""
    monkeypatch.chdir(tmp_path)
    context, trouble = browser.new_context(viewport={"width": 1400, "height": 1100}), []
    page = context.new_page()
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    context.on("request", lambda r: r.url.startswith(("blob:", "data:", server.url)) or trouble.append(r.url))
    page.goto(server.link)
    yield App(page)
    context.close()
    assert trouble == []
