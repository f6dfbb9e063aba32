"""Opening the app in the user's browser, without showing its token to other users."""

import html
import os
import sys
import tempfile
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_FORWARDING_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url={link}">
<title>setpoint</title>
<a href="{link}">Open setpoint</a>
"""


def has_display() -> bool:
    """Return whether a browser would get a window. Without one, a text browser would take over the terminal."""
    return sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ


@contextmanager
def opened_in_browser(link: str, folder: Path) -> Iterator[None]:
    """Open the link through a private page in `folder`, which is removed when the block ends.

    Every user can read a browser's command line, so that holds the page's path and not the link. The page is not in
    the temporary folder, which sandboxed browsers cannot read.
    """
    with ExitStack() as cleanup:
        with suppress(OSError):  # the printed link still serves
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            descriptor, name = tempfile.mkstemp(".html", "open-", folder.absolute())  # private from its creation
            cleanup.callback(Path(name).unlink, missing_ok=True)
            with os.fdopen(descriptor, "w", encoding="utf-8") as page:
                page.write(_FORWARDING_PAGE.format(link=html.escape(link)))
            webbrowser.open(Path(name).as_uri())
        yield
