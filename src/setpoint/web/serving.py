"""Starting the server."""

import ipaddress
import re
import secrets
import socket
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from setpoint._support.extras import check_installed
from setpoint._support.names import names_in, printable, quote
from setpoint.errors import SpecError
from setpoint.messages import Option

if TYPE_CHECKING:
    from setpoint.fitting.model import Model

_CONTROLLER_PATHS = ("/predict", "/openapi.json")
"""The paths that a line controller uses. They show the served model, and nothing of the studies."""

_TOKEN_BYTES = 24
"""The random bytes in a token that is made up."""


def serve(
    model: "Model | str | PathLike[str] | None" = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8765,
    token: str | None = None,
    allow_hosts: str | Sequence[str] = (),
    folder: str | PathLike[str] = "setpoint-studies",
    browser: bool = False,
) -> None:
    """Serve the browser app until it is interrupted.

    Args:
        model: A model or its file. With one, `POST /predict` answers too.
        host: The address to listen on. `0.0.0.0` is every address of the machine.
        port: The port to listen on. 0 takes any that is free.
        token: The secret that every request needs. If none is given, one is made up and printed, and on loopback
            `POST /predict` and its description are then answered without it.
        allow_hosts: Further names by which this machine is reached.
        folder: Where the studies are kept.
        browser: Whether to open the app in a browser.
    """
    check_installed("nicegui")
    if token is not None and not re.fullmatch(r"[\w.~+/=-]{8,}", token, re.ASCII):
        raise SpecError("A token is 8 or more letters, digits or signs among . _ ~ + / = -. Choose another.")
    import uvicorn

    from setpoint.fitting.model import Model, load_model
    from setpoint.web.tasks import Workers

    loaded = model if model is None or isinstance(model, Model) else load_model(model)
    with _listening(host, port) as listener, closing(Workers()) as workers, ExitStack() as cleanup:
        from setpoint.web.app import build_app
        from setpoint.web.guard import Guard
        from setpoint.web.library import StudyLibrary
        from setpoint.web.opening import has_display, opened_in_browser

        address = ipaddress.ip_address(listener.getsockname()[0])
        open_paths = _CONTROLLER_PATHS if address.is_loopback and token is None else ()
        token = token or secrets.token_urlsafe(_TOKEN_BYTES)
        names = [host, *names_in(allow_hosts)]
        if not address.is_loopback:
            names.append(socket.gethostname())
        library = StudyLibrary(Path(folder).absolute(), workers)
        library.make_private()
        app = Guard(build_app(library, loaded), names, token, open_paths)
        link = _announce(listener, token, Path(folder), loaded, predict_is_open=bool(open_paths))
        if browser and has_display():
            cleanup.enter_context(opened_in_browser(link, library.path))
        config = uvicorn.Config(app, log_level="warning", proxy_headers=False, timeout_graceful_shutdown=1)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535 or not host:
        raise SpecError("Give an address such as 127.0.0.1, and a port from 1 to 65535, or 0 for any that is free.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise SpecError(
            f"Cannot listen on {quote(host)}, port {port}: {reason}. Choose another ",
            Option("port"),
            " or ",
            Option("host"),
            ".",
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a small answer waits 40 ms
    return listener


def _announce(
    listener: socket.socket, token: str, folder: Path, model: "Model | None", *, predict_is_open: bool
) -> str:
    """Print how to reach the server, and return the link that opens the app."""
    host, port, *_ = listener.getsockname()
    address = ipaddress.ip_address(host)
    if address.is_unspecified:
        name = socket.gethostname()
    elif address.version == 6:
        name = f"[{host}]"
    else:
        name = host
    base = f"http://{name}:{port}/"
    link = f"{base}?{urlencode({'token': token})}"
    lines = [f"Open {link}", f"Studies are kept in {folder}. Ctrl-C stops the app."]
    if model:
        lines.append(f"POST {base}predict answers with predictions, as {base}openapi.json describes.")
        if not predict_is_open:
            lines.append("Send the token as the header Authorization: Bearer TOKEN.")
        lines += [f"Note: {caution}" for caution in model.cautions()]
    if not address.is_loopback:
        lines.append("Traffic is not encrypted, so use this only on a network that you trust.")
    print(printable("\n".join(lines)), flush=True)
    return link
