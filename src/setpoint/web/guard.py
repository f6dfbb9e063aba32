"""What every request and websocket must pass: its Host and Origin, the token, and a limit on its size."""

import re
import secrets
from collections.abc import Iterable

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_UPLOAD = 100_000_000
"""The most bytes that the files of one upload may have."""

LARGEST_BODY = 10_000_000
"""The most bytes that the body of any other request may have."""

_HOST = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d{1,5})?", re.ASCII)
"""A Host header: a name or an address, perhaps with a port."""

_UPLOAD = re.compile(r"/_nicegui/client/[\w-]+/upload/\d+")
"""The path to which NiceGUI sends uploads."""

_ENVELOPE = 100_000
"""The bytes that are allowed for the multipart headers around an upload's files."""

_POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; font-src 'self' data:; form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
)
"""The browser may load nothing from elsewhere, and send nothing there. Vue needs eval for its templates."""

_HEADERS = {"Content-Security-Policy": _POLICY, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}


class Guard:
    """Refuses what comes from another site, or lacks the token.

    Another site can make a visitor's browser ask this server, even under a name of its own that points here.

    Args:
        app: What answers the requests that pass.
        names: The server's host names, besides those of loopback.
        token: The secret that a request must carry.
        open_paths: The paths that are answered without the token.
    """

    def __init__(self, app: ASGIApp, names: Iterable[str], token: str, open_paths: Iterable[str] = ()) -> None:
        self.app = app
        self.token = token
        self.open_paths = frozenset(open_paths)
        self.names = {"localhost", "127.0.0.1", "::1", *(name.lower() for name in names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer a request by refusing it, or by passing it on to the app."""
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        # Any client can send a proxy's headers, so the app must not see them.
        headers = [(name, value) for name, value in scope["headers"] if not name.startswith(b"x-forwarded-")]
        scope = {**scope, "headers": headers}
        request = HTTPConnection(scope)
        most_bytes = LARGEST_UPLOAD + _ENVELOPE if _UPLOAD.fullmatch(scope["path"]) else LARGEST_BODY
        own_answer = self._foreign(request) or self._unauthorised(request) or _oversized(request, most_bytes)
        if own_answer and scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008})  # policy violation
        responder = own_answer or self.app
        return await responder(scope, _limited(receive, most_bytes), _with_headers(send))

    def _foreign(self, request: HTTPConnection) -> Response | None:
        """Return a refusal if the request is for another host, or comes from another site."""
        host = request.headers.get("host", "").lower()
        origin = request.headers.get("origin")
        own_address, _ = _server_of(request)
        parsed = _HOST.fullmatch(host)
        if not parsed or (parsed["ipv6"] or parsed["name"]) not in {*self.names, own_address}:
            return _refusal(400, "The Host header does not name this server. To use another name, see --allow-host.")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return _refusal(403, "The Origin header names another site.")
        return None

    def _unauthorised(self, request: HTTPConnection) -> Response | None:
        """Return None if the request may pass, and otherwise the answer to send in its place.

        That is a refusal if the token is missing. For a link with the token it is a redirect, which turns the token
        into a cookie and takes it out of the address bar.
        """
        if request.scope["type"] == "http" and request.scope["path"] in self.open_paths:
            return None
        _, port = _server_of(request)
        cookie = f"setpoint-{port}"  # a browser shares cookies between ports
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if request.scope.get("method") == "GET" and self._is_token(request.query_params.get("token")):
            entry = RedirectResponse("/", 303)
            entry.set_cookie(cookie, self.token, httponly=True, samesite="lax")
            return entry
        if self._is_token(request.cookies.get(cookie)):
            return None
        if scheme.lower() == "bearer" and self._is_token(bearer.strip()):
            return None
        refusal = _refusal(
            401, "Open the link that the server printed, or send its token as Authorization: Bearer TOKEN."
        )
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    def _is_token(self, text: str | None) -> bool:
        return bool(text and secrets.compare_digest(text.encode(errors="replace"), self.token.encode()))


def _server_of(request: HTTPConnection) -> tuple[str, int | str]:
    """Return the address and the port at which the request arrived."""
    return request.scope.get("server") or ("", "")


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"detail": message}, status)


def _too_large(most: int) -> str:
    return f"The request is larger than {most // 10**6} MB. Send less at a time."


def _oversized(request: HTTPConnection, most: int) -> Response | None:
    length = request.headers.get("content-length", "")
    return _refusal(413, _too_large(most)) if length.isdecimal() and int(length) > most else None


def _limited(receive: Receive, most: int) -> Receive:
    """Return `receive` with a limit on the body's size. A body that comes in chunks states no length."""
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > most:
            raise HTTPException(413, _too_large(most))
        return message

    return counted


def _with_headers(send: Send) -> Send:
    async def marked(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(_HEADERS)
        await send(message)

    return marked
