"""The markers in the manual's pages, and how a page is remade from them.

A marker is an HTML comment on a line of its own. It governs the block that follows it, which is a fenced block or a
paragraph. A page's markers are followed from top to bottom, in one empty folder.

    <!-- save study.toml -->        Write the block to that file.
    <!-- run -->                    Run the block, which is `sh` or `python`.
    <!-- output -->                 Replace the block with what the last command or Python block printed.
    <!-- file demo/study.toml -->   Replace the block with that file.
    <!-- table plan.csv -->         Replace the block with that CSV file, or else the last output, as a table.
    <!-- picture report.html#trust -->   Make the block's image from that section of a report.
    <!-- app tab=Explore -->        Make the block's image from a tab of the app.
    <!-- commands -->               Replace the rest of the page with the command reference.

`output` and `file` take `start=TEXT`, `before=TEXT` and `lines=N`, and `table` takes `rows=N` and `columns=A,B`.
The keywords of the pictures are those of `Camera.report` and `Camera.app`.
"""

import csv
import re
import shlex
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from .pictures import Camera
from .reference import command_reference
from .running import run_command, run_python

DOCS = Path(__file__).resolve().parents[2] / "docs"

SIGNIFICANT_DIGITS = 4
"""How many digits of a long number a table keeps."""

_MARKED_BLOCK = re.compile(
    r"^<!-- (?P<words>(?:save|run|output|file|table|picture|app)\b.*) -->\n\n"
    r"(?P<block>```(?P<language>\w*)\n(?P<code>(?:.*\n)*?)```\n|(?:.+\n)+)",
    re.MULTILINE,
)
_COMMANDS_MARKER = "<!-- commands -->\n"
_NUMBER = re.compile(r"(\d+\.\d+(?:e[-+]\d+)?)")


@dataclass(frozen=True)
class Marker:
    """A marker: its kind, the path that it names if any, and its keywords."""

    kind: str
    path: str | None
    keywords: dict[str, str]

    @classmethod
    def parse(cls, text: str) -> "Marker":
        """Read the words between the comment's brackets."""
        kind, *words = shlex.split(text)
        paths = [word for word in words if "=" not in word]
        keywords = dict(word.split("=", 1) for word in words if "=" in word)
        return cls(kind, paths[0] if paths else None, keywords)


def marked_pages() -> list[Path]:
    """Return the pages that have markers."""
    texts = {page: page.read_text(encoding="utf-8") for page in sorted(DOCS.rglob("*.md"))}
    return [page for page, text in texts.items() if _MARKED_BLOCK.search(text) or _COMMANDS_MARKER in text]


def images_in(page: Path, text: str) -> list[Path]:
    """Return the images that some of a page's text shows."""
    return [(page.parent / path).resolve() for path in re.findall(r"!\[[^\]]*\]\(([^)]+)\)", text)]


def pictures_made(page: Path) -> list[Path]:
    """Return the images that a page's markers make."""
    images = []
    for match in _MARKED_BLOCK.finditer(page.read_text(encoding="utf-8")):
        if Marker.parse(match["words"]).kind in ("picture", "app"):
            images += images_in(page, match["block"])
    return images


def remade(page: Path, folder: Path, camera: Camera | None = None) -> str:
    """Follow a page's markers in an empty folder, and return the page's new text. Pictures need a camera."""
    text, has_commands, _ = page.read_text(encoding="utf-8").partition(_COMMANDS_MARKER)
    reader = _Reader(page, camera)
    with chdir(folder):
        text = _MARKED_BLOCK.sub(reader.follow, text)
    if has_commands:
        text += f"{_COMMANDS_MARKER}\n{command_reference()}"
    return text


def settled(real: str, committed: str) -> str:
    """Return the real text, with the committed lines in place of those that differ only by rounding."""
    lines = real.splitlines(keepends=True)
    for index, (line, committed_line) in enumerate(zip(lines, committed.splitlines(keepends=True), strict=False)):
        if _differ_only_by_rounding(line, committed_line):
            lines[index] = committed_line
    return "".join(lines)


def _differ_only_by_rounding(first: str, second: str) -> bool:
    """Return whether the lines agree but for the last digits of decimals, which vary with the processor."""
    first_parts = _NUMBER.split(first)
    second_parts = _NUMBER.split(second)
    if first_parts[::2] != second_parts[::2]:
        return False
    for one, other in zip(first_parts[1::2], second_parts[1::2], strict=True):
        mantissa, _, exponent = one.partition("e")
        last_digit = 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
        if abs(float(one) - float(other)) > max(1.01 * last_digit, 1e-6 * float(one)):
            return False
    return True


class _Reader:
    """Does what a reader of one page would, and remembers what was printed last."""

    def __init__(self, page: Path, camera: Camera | None) -> None:
        self._page = page
        self._camera = camera
        self._printed = ""
        self._python_names: dict[str, object] = {}

    def follow(self, match: re.Match[str]) -> str:
        """Act on one marker, and return it with its block as that should now be."""
        marker = Marker.parse(match["words"])
        block = match["block"]
        if marker.kind == "save":
            Path(marker.path).write_text(match["code"], encoding="utf-8")
        elif marker.kind == "run":
            self._run(match["language"], match["code"])
        elif marker.kind in ("output", "file"):
            excerpt = _excerpt(self._source(marker), **marker.keywords)
            block = f"```{match['language'] or 'text'}\n{excerpt}\n```\n"
        elif marker.kind == "table":
            block = _table(self._source(marker), **marker.keywords)
        else:
            self._take_picture(marker, block)
        return f"<!-- {match['words']} -->\n\n{block}"

    def _run(self, language: str, code: str) -> None:
        if language == "python":
            self._printed = run_python(code, self._python_names)
            return
        for line in code.splitlines():
            self._printed = run_command(line)

    def _source(self, marker: Marker) -> str:
        return Path(marker.path).read_text(encoding="utf-8-sig") if marker.path else self._printed

    def _take_picture(self, marker: Marker, block: str) -> None:
        (image,) = images_in(self._page, block)
        if marker.kind == "app":
            if self._camera:
                self._camera.app(image, **marker.keywords)
            return
        file, _, anchor = marker.path.partition("#")
        html = Path(file).read_text(encoding="utf-8")
        if f'<section id="{anchor}"' not in html:
            raise LookupError(f"{self._page.name} shows {marker.path}, but that report has no such section.")
        if self._camera:
            self._camera.report(image, html, anchor, **marker.keywords)


def _excerpt(text: str, start: str | None = None, before: str | None = None, lines: str | None = None) -> str:
    """Return the lines from the one that begins with `start`, up to the next that begins with `before`."""
    kept = [line.rstrip() for line in text.splitlines()]
    if start:
        kept = kept[_line_starting(start, kept) :]
    if before:
        kept = kept[: _line_starting(before, kept)]
    if lines:
        kept = kept[: int(lines)]
    return "\n".join(kept).strip("\n")


def _line_starting(words: str, lines: list[str]) -> int:
    for index, line in enumerate(lines):
        if line.lstrip().startswith(words):
            return index
    raise LookupError(f"No line starts with {words!r} in:\n" + "\n".join(lines))


def _table(text: str, rows: str | None = None, columns: str | None = None) -> str:
    """Return CSV as a Markdown table, with long numbers rounded."""
    header, *records = csv.reader(text.splitlines())
    names = columns.split(",") if columns else header
    if rows:
        records = records[: int(rows)]
    lines = ["| " + " | ".join(names) + " |", "|" + "---|" * len(names)]
    for record in records:
        cells = [_rounded(record[header.index(name)]) for name in names]
        lines.append("| " + " | ".join(cells) + " |")
    return "\n".join(lines) + "\n"


def _rounded(cell: str) -> str:
    if _NUMBER.fullmatch(cell.removeprefix("-")):
        return f"{float(cell):.{SIGNIFICANT_DIGITS}g}"
    return cell
