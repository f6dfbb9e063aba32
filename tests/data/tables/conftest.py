import pytest

from setpoint.data.tables.reading import read_table


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as runs.csv and read it."""

    def save_and_read(content, **options):
        path = tmp_path / "runs.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return save_and_read
