"""Pieces that the pages share. Users' text goes only into labels, or through templates that escape it."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from nicegui import events, run, ui
from nicegui.elements.mixins.value_element import ValueElement

from setpoint.errors import SetpointError
from setpoint.web.guard import LARGEST_UPLOAD
from setpoint.web.wording import for_page

_POLL = 0.1  # seconds
_FIELD = "dense outlined stack-label hide-bottom-space"

Change = Callable[..., Any] | None
Control = TypeVar("Control", bound=ValueElement[Any])


def box(classes: str = "") -> ui.element:
    return ui.element("div").classes(classes)


def watching(state: Callable[[], object], react: Callable[[], object]) -> None:
    """React now, and whenever the state changes, be it by a task or on another page."""
    seen = state()

    def poll() -> None:
        nonlocal seen
        if (now := state()) != seen:
            seen = now
            react()

    react()
    ui.timer(_POLL, poll, immediate=False)


def live(state: Callable[[], object], draw: Callable[[], object], classes: str = "stack") -> None:
    """A part of the page that is drawn again whenever the state changes."""
    place = box(classes)

    def again() -> None:
        with place.clear():
            draw()

    watching(state, again)


@contextmanager
def refusing() -> Iterator[None]:
    client = ui.context.client  # the element that was used may be gone by then
    try:
        yield
    except SetpointError as error:
        with client:
            _alert(for_page(str(error)))


def _alert(text: str) -> None:
    close = {"icon": "close", "color": "white", "round": True, "aria-label": "Close"}
    ui.notify(text, type="negative", timeout=12_000, actions=[close])


async def attempt(action: Callable[..., Any], *arguments: Any, **keywords: Any) -> bool:
    """Off the event loop. Returns whether it was not refused."""
    with refusing():
        await run.io_bound(partial(action, *arguments, **keywords))
        return True
    return False


def aside(text: str) -> None:
    ui.label(text).classes("aside")


def caution(text: str) -> None:
    if text:
        ui.label(for_page(text)).classes("caution").props("role=alert")


def markup(html: str, classes: str = "") -> ui.html:
    return ui.html(html, sanitize=False).classes(classes)


def button(text: str, action: Callable[[], Any], *, main: bool = False, icon: str | None = None) -> ui.button:
    return ui.button(text, on_click=action, icon=icon).props(f"no-caps {'unelevated' if main else 'outline'}")


def download(text: str, address: str) -> ui.button:
    link = ui.button(text, icon="download").props("no-caps outline download")
    link.props["href"] = address
    return link


def text_box(label: str, text: str, width: str = "narrow") -> ui.input:
    """Draw a field for text, even for numbers: a browser's own number field drops a decimal comma without a word."""
    return ui.input(label, value=text).props(_FIELD).classes(width)


def text_area(label: str, text: str) -> ui.textarea:
    return ui.textarea(label, value=text).props(f"{_FIELD} autogrow spellcheck=false").classes("full code")


def field(label: str, store: dict[str, Any], key: str) -> ui.input:
    return text_box(label, store[key]).bind_value(store, key)


def lines(label: str, store: dict[str, Any], key: str) -> ui.textarea:
    return text_area(label, store[key]).bind_value(store, key)


def tick(label: str, store: dict[str, Any], key: str, change: Change = None) -> ui.checkbox:
    return _bound(ui.checkbox(label, value=store[key]).props("dense"), store, key, change)


def choice(label: str, options: Mapping[Any, str], store: dict[str, Any], key: str, change: Change = None) -> ui.select:
    """What is stored stays on offer, even if it is no longer among the options."""
    value = store.setdefault(key, next(iter(options), None))
    many = isinstance(value, list)
    offered = dict(options) | {v: str(v) for v in (value if many else [value]) if v not in options}
    menu = (
        ui.select(offered, label=label, value=value, multiple=many).props(f"{_FIELD} options-dense").classes("medium")
    )
    return _bound(menu, store, key, change)


def drop_zone(text: str, receive: Callable[[dict[str, bytes]], Awaitable[Any]], *, tall: bool = False) -> None:
    async def arrived(event: events.MultiUploadEventArguments) -> None:
        files = {file.name: await file.read() for file in event.files}
        with zone.client:
            await receive(files)

    def rejected() -> None:
        _alert(f"Files may take {LARGEST_UPLOAD // 10**6} MB together, and be three at most.")

    with box("drop tall" if tall else "drop"):
        limits: dict[str, Any] = {"max_total_size": LARGEST_UPLOAD, "max_files": 3, "on_rejected": rejected}
        zone = ui.upload(multiple=True, auto_upload=True, on_multi_upload=arrived, **limits).props("flat")
        zone.on("click", js_handler=f"(e) => e.target.matches('input') || runMethod({zone.id}, 'pickFiles', [e])")
        zone.on("failed", lambda: _alert("The upload failed. Try again."), args=[])
        zone.on("finish", js_handler=f"() => runMethod({zone.id}, 'reset', [])")
        ui.label(text)


def _bound(control: Control, store: dict[str, Any], key: str, change: Change) -> Control:
    """It must start with the stored value. One that is set later would wipe what was typed meanwhile."""
    control.bind_value(store, key)
    return control.on_value_change(change) if change else control
