"""Writing results, a set of files or a single page, without replacing one that the user has changed.

Each set has a page. Its last line is a comment with the checksum of every file that was written with it, so the folder
needs no further file to tell later which of them are still as they were.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path

from setpoint._support.jobs.bars import progress
from setpoint._support.store.checksums import checksum
from setpoint._support.store.writing import check_targets, write_files
from setpoint.errors import OutputError

_PAGE_SUFFIXES = (".html", ".htm")
# Every page that setpoint writes has a title that ends like this.
_OUR_TITLE = b": setpoint report</title>"
_CHECKSUMS = re.compile(rb"\r?\n<!-- setpoint checksums: (?P<checksums>[0-9a-f ]*) -->\r?\n")


def write_page(page: Callable[[], str], target: Path, name: str, inputs: Iterable[Path]) -> Path:
    """Write the HTML that `page` returns, and return its path.

    `target` is an `.html` file, or a folder in which the file is called `name`. None of the `inputs` is replaced.
    """
    path = target if target.suffix.lower() in _PAGE_SUFFIXES else target / name
    with progress("Writing the report"):
        write_folder({path.name: page().encode()}, path.parent, inputs)
    return path


def write_folder(contents: Mapping[str, bytes], folder: str | PathLike[str], inputs: Iterable[Path] = ()) -> list[Path]:
    """Write all of the files or, on any failure, none. Return their paths."""
    files = {Path(folder, name): content for name, content in contents.items()}
    check_replaceable(list(files), inputs)
    checksums = " ".join(map(checksum, files.values()))
    for path in filter(_is_page, files):
        files[path] += f"\n<!-- setpoint checksums: {checksums} -->\n".encode()
    write_files(files)
    return list(files)


def check_replaceable(paths: list[Path], inputs: Iterable[Path]) -> bool:
    """Refuse to replace an input, or one of a set of results that has changed since it was written.

    Returns:
        Whether there were checksums to judge by. Results whose page is gone, or is from release 0.2.0, have none.
    """
    check_targets(paths, inputs=inputs)
    contents = {}
    for path in paths:
        with suppress(OSError):  # if a file is there but cannot be read, writing it will fail and say so
            contents[path] = path.read_bytes()
    pages = [path for path, content in contents.items() if _is_page(path) and content]
    for path in pages:
        if _OUR_TITLE not in contents[path]:
            raise changed_error(path)
    comments = list(filter(None, (_CHECKSUMS.search(contents[path]) for path in pages)))
    if not comments:
        return False
    known = comments[0]["checksums"].decode().split()
    for path, content in contents.items():
        if checksum(_CHECKSUMS.sub(b"", content) if _is_page(path) else content) not in known:
            raise changed_error(path)
    return True


def changed_error(path: Path) -> OutputError:
    """Return the refusal to replace a file that holds the user's work."""
    return OutputError(
        f"{path} was changed or filled in, or is not from setpoint, and would be overwritten. "
        "Rename or delete the file, or write to another folder."
    )


def _is_page(path: Path) -> bool:
    return path.suffix.lower() in _PAGE_SUFFIXES
