"""Filling in the templates."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from setpoint.messages import spelled

if TYPE_CHECKING:
    from jinja2 import Environment
    from markupsafe import Markup

# This matches words between backticks.
_CODE = re.compile(r"(?<!\w)`([^`\n]+)`(?!\w)")


def render(template: str, **values: Any) -> str:
    """Return a template of the folder `templates`, filled in with these values. Text in them is escaped."""
    return _templates().get_template(template).render(values)


def with_code(sentence: str) -> "Markup":
    """Return the sentence as escaped HTML, in which a command between backticks is set as code."""
    from markupsafe import Markup, escape

    return Markup(_CODE.sub(r"<code>\1</code>", str(escape(sentence))))


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("setpoint.reporting"),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["with_code"] = with_code
    environment.filters["spelled"] = spelled
    environment.filters["class_name"] = lambda block: type(block).__name__
    return environment


def plotly_script() -> str:
    """Return Plotly's JavaScript. It is read from the package's folder, which saves importing the package."""
    package = find_spec("plotly")
    assert package and package.origin
    return (Path(package.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
