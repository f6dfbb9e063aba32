"""What MkDocs adds to the pages as it builds the site: the API reference, and the files beside docs/."""

import ast
import importlib
import re
from pathlib import Path

from mkdocs.structure.files import File

import setpoint

ROOT = Path(__file__).resolve().parents[2]

OUTSIDE_PAGES = ("CONTRIBUTING.md", "CHANGELOG.md")
"""Pages of the site that lie at the top of the repository, where a code host looks for them."""

_API_MARKER = re.compile(r"<!-- api (?P<package>[\w.]+)(?: (?P<group>\w+))? -->")


def on_files(files, config):
    """Add the pages that lie outside docs/."""
    for name in OUTSIDE_PAGES:
        text = (ROOT / name).read_text(encoding="utf-8")
        files.append(File.generated(config, name, content=text.replace("](docs/", "](")))
    return files


def on_page_markdown(markdown, **_):
    """Point links at the added pages, and turn each `<!-- api PACKAGE GROUP -->` into entries for mkdocstrings."""
    for name in OUTSIDE_PAGES:
        markdown = markdown.replace(f"](../{name}", f"]({name}")
    return _API_MARKER.sub(_entries, markdown)


def _entries(marker: re.Match[str]) -> str:
    """Return an entry for each name that the package's `__init__.pyi` exports, or for those of one group."""
    package = importlib.import_module(marker["package"])
    stub = Path(package.__file__).with_suffix(".pyi").read_text(encoding="utf-8")
    entries = {}
    for statement in ast.parse(stub).body:
        if not isinstance(statement, ast.ImportFrom) or statement.module is None:
            continue
        for alias in statement.names:
            name = alias.asname or alias.name
            if marker["group"] in (None, _group_of(getattr(package, name))):
                entries[name] = (
                    f"::: {package.__name__}.{statement.module}.{alias.name}\n"
                    "    options:\n"
                    f"      heading: {package.__name__}.{name}\n"
                    f"      toc_label: {name}\n"
                )
                if marker["group"] in ("results", "records"):  # users get these from calls, and do not construct them
                    entries[name] += "      merge_init_into_class: false\n"
    order = sorted(entries, key=lambda name: (name not in ("Study", "BaseResult", "SetpointError"), name.lower()))
    return "\n".join(entries[name] for name in order)


def _group_of(exported: object) -> str:
    if not isinstance(exported, type):
        return "functions"
    if issubclass(exported, setpoint.BaseResult):
        return "results"
    if issubclass(exported, setpoint.SetpointError) or exported.__module__ == "setpoint.messages":
        return "errors"
    if exported.__module__.startswith(("setpoint.study", "setpoint.spec")):
        return "study"
    return "records"
