import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def data():
    """The folder of real tables, which is not part of the repository."""
    folder = Path(os.environ.get("SETPOINT_DATA", ROOT.parent / "shared" / "data"))
    if not (folder / "index.csv").exists():
        pytest.skip("SETPOINT_DATA does not name the folder of real tables")
    return folder
