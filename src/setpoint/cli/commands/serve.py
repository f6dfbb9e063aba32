"""`setpoint serve`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from setpoint.cli.options import Many, option


def serve(
    model: Annotated[Path | None, Argument(help="A model.setpoint, to answer POST /predict with.")] = None,
    port: Annotated[int, Option(metavar="N", help="0 takes any that is free.")] = 8765,
    host: Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 is every address.")] = "127.0.0.1",
    token: Annotated[str | None, Option(metavar="TEXT", envvar="SETPOINT_TOKEN", help="By default, made up.")] = None,
    allow_host: Annotated[Many, option("NAME", "A further name by which this machine is reached.")] = None,
    folder: Annotated[Path, Option(metavar="DIR", help="Where the studies are kept.")] = Path("setpoint-studies"),
    browser: Annotated[bool, Option(help="Open the app, if this is a terminal and no model is served.")] = True,
) -> None:
    """Open the browser app."""
    from setpoint.web.serving import serve as serve_app

    opens_browser = browser and model is None and sys.stdout.isatty()
    serve_app(
        model, host=host, port=port, token=token, allow_hosts=allow_host or (), folder=folder, browser=opens_browser
    )
