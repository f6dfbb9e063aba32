"""The studies in the app's folder."""

import re
import secrets
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from setpoint.errors import SetpointError
from setpoint.spec.declared import Spec
from setpoint.spec.file import read_spec
from setpoint.web.folder import STUDY, StudyFolder
from setpoint.web.privacy import close_to_others, close_tree_to_others
from setpoint.web.project import Project
from setpoint.web.tasks import Workers

_KEY = re.compile(r"\d{4}-\d\d-\d\d-[0-9a-f]{8}")
"""The name of a study's folder: the date, and eight random hexadecimal digits."""


class StudyListing(NamedTuple):
    """A study in the list on the first page: when it was last changed, its folder's name, and its title."""

    changed: float
    key: str
    title: str


class StudyLibrary:
    """All the studies of the app. Each is opened once, and then kept in memory."""

    def __init__(self, path: Path, workers: Workers) -> None:
        self.path = path
        self._workers = workers
        self._open: dict[str, Project] = {}
        self._lock = threading.Lock()

    def make_private(self) -> None:
        """Close the studies to other users, and their folder too unless it holds something else of the user's."""
        with suppress(OSError):
            paths = list(self.path.iterdir())
            studies = [path for path in paths if _KEY.fullmatch(path.name)]
            for study in studies:
                close_tree_to_others(study)
            if studies == paths:
                close_to_others(self.path)

    def new(self, spec: Spec | None = None) -> Project:
        """Start a study. Without a spec, the roles are guessed once there is a table."""
        folder = StudyFolder(self.path / f"{time.strftime('%Y-%m-%d')}-{secrets.token_hex(4)}")
        return self._open.setdefault(folder.path.name, Project(folder, self._workers, spec or Spec(), guess=not spec))

    def find(self, key: str) -> Project | None:
        """Return the study with this key, or None. A browser's key is only compared with the folders' names."""
        if key in self._open:
            return self._open[key]
        with self._lock:
            folder = self._folders().get(key)
            if folder and key not in self._open:
                project = Project(folder, self._workers, read_spec(folder.study_file), guess=False)
                project.read()
                self._open[key] = project
        return self._open.get(key)

    def listed(self) -> list[StudyListing]:
        """Return the studies that can be read, the latest first."""
        studies = []
        for key, folder in self._folders().items():
            with suppress(SetpointError, OSError):
                title = read_spec(folder.study_file).data or "A new experiment"
                studies.append(StudyListing(folder.study_file.stat().st_mtime, key, title))
        return sorted(studies, reverse=True)

    def _folders(self) -> dict[str, StudyFolder]:
        paths = [study.parent for study in self.path.glob(f"*/{STUDY}")]
        return {path.name: StudyFolder(path) for path in paths if _KEY.fullmatch(path.name)}
