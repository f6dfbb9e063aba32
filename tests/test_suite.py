"""The suite itself, and the commands that start it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

SKIPPING = {
    "test_called.py": "import pytest\ndef test_it(): pytest.skip('no solver')",
    "test_marked.py": "import pytest\n@pytest.mark.skip\ndef test_it(): pass",
    "test_module.py": "import pytest\npytest.importorskip('a_library_that_is_not_there')",
}


@pytest.mark.parametrize(("ci", "status", "summary"), [("true", 1, "1 failed, 2 errors"), ("", 0, "3 skipped")])
def test_a_skip_is_a_failure_only_in_ci(tmp_path, ci, status, summary):
    shutil.copy(ROOT / "tests" / "conftest.py", tmp_path)
    for name, text in SKIPPING.items():
        (tmp_path / name).write_text(text)
    words = [sys.executable, "-m", "pytest", "--continue-on-collection-errors"]
    done = subprocess.run(words, cwd=tmp_path, env=os.environ | {"CI": ci}, capture_output=True, text=True)
    assert summary in done.stdout
    assert done.returncode == status


def test_the_tests_are_collected_without_the_signals_that_windows_lacks():
    script = "import signal, sys, psutil, pytest; del signal.SIGKILL, signal.SIGSTOP; sys.exit(pytest.main(['--co']))"
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:]


@pytest.mark.parametrize("page", ["README.md", "CONTRIBUTING.md"])
def test_commands_need_nothing_that_powershell_5_lacks(page):
    blocks = re.findall(r"```(?:sh|powershell)\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    assert not re.search(r"&&|\|\||\\\n", "".join(blocks))


@pytest.mark.parametrize("caveat", ["brew install libomp", "JAX has no wheels for Intel Macs"])
def test_the_readme_says_what_does_not_install_by_itself_on_macos(caveat):
    assert caveat in " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
