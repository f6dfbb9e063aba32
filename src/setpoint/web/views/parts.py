"""Pieces that the pages share. Users' text goes only into labels, or through templates that escape it."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from nicegui import events, run, ui
from nicegui.elements.mixins.value_element import ValueElement

from setpoint.errors import SetpointError
from setpoint.messages import spelled
from setpoint.web.guard import LARGEST_UPLOAD

_POLL = 0.1
"""The seconds between looks at a state that is watched."""

_FIELD = "dense outlined stack-label hide-bottom-space"
"""The Quasar properties with which every field is drawn."""

_ALERT_MILLISECONDS = 12_000
"""How long an alert stays on the page."""

_MOST_FILES = 3
"""How many files may be dropped together: a table, a study file and a table of grades."""

Change = Callable[..., Any] | None
"""What to call when a control's value changes, if anything."""

Control = TypeVar("Control", bound=ValueElement[Any])


def box(classes: str = "") -> ui.element:
    """Draw a `div` with these classes of app.css."""
    return ui.element("div").classes(classes)


def watching(state: Callable[[], object], react: Callable[[], object]) -> None:
    """Call `react` now, and again whenever `state()` returns something else. A task or another page may change it."""
    seen = state()

    def poll() -> None:
        nonlocal seen
        now = state()
        if now != seen:
            seen = now
            react()

    react()
    ui.timer(_POLL, poll, immediate=False)


def live(state: Callable[[], object], draw: Callable[[], object], classes: str = "stack") -> None:
    """Draw a part of the page now, and again whenever the state changes."""
    place = box(classes)

    def again() -> None:
        with place.clear():
            draw()

    watching(state, again)


@contextmanager
def refusing() -> Iterator[None]:
    """Catch a `SetpointError` that the block raises, show it as an alert, and go on after the block."""
    client = ui.context.client  # the element that was used may be gone by then
    try:
        yield
    except SetpointError as error:
        with client:
            _alert(error.spelled("app"))


def _alert(text: str) -> None:
    close = {"icon": "close", "color": "white", "round": True, "aria-label": "Close"}
    ui.notify(text, type="negative", timeout=_ALERT_MILLISECONDS, actions=[close])


async def attempt(action: Callable[..., Any], *arguments: Any, **keywords: Any) -> bool:
    """Run an action in a thread, so that pages stay responsive. Return False if it was refused."""
    with refusing():
        await run.io_bound(partial(action, *arguments, **keywords))
        return True
    return False  # Reached when `refusing` has caught an error.


def aside(text: str) -> None:
    """Draw a remark in small grey type."""
    ui.label(spelled(text, "app")).classes("aside")


def caution(text: str) -> None:
    """Draw a warning, unless it is empty."""
    if text:
        ui.label(spelled(text, "app")).classes("caution").props("role=alert")


def markup(html: str, classes: str = "") -> ui.html:
    """Draw HTML from one of our templates, which has escaped the user's text."""
    return ui.html(html, sanitize=False).classes(classes)


def button(text: str, action: Callable[[], Any], *, main: bool = False, icon: str | None = None) -> ui.button:
    """Draw a button. A page's `main` one is filled."""
    return ui.button(text, on_click=action, icon=icon).props(f"no-caps {'unelevated' if main else 'outline'}")


def download(text: str, address: str) -> ui.button:
    """Draw a button that downloads a file."""
    link = ui.button(text, icon="download").props("no-caps outline download")
    link.props["href"] = address
    return link


def text_box(label: str, text: str, width: str = "narrow") -> ui.input:
    """Draw a field for text, even for numbers: a browser's own number field drops a decimal comma without a word."""
    return ui.input(label, value=text).props(_FIELD).classes(width)


def text_area(label: str, text: str) -> ui.textarea:
    """Draw a field of several lines."""
    return ui.textarea(label, value=text).props(f"{_FIELD} autogrow spellcheck=false").classes("full code")


def field(label: str, store: dict[str, Any], key: str) -> ui.input:
    """Draw a field of one line that shows and changes `store[key]`."""
    return text_box(label, store[key]).bind_value(store, key)


def lines(label: str, store: dict[str, Any], key: str) -> ui.textarea:
    """Draw a field of several lines that shows and changes `store[key]`."""
    return text_area(label, store[key]).bind_value(store, key)


def tick(label: str, store: dict[str, Any], key: str, change: Change = None) -> ui.checkbox:
    """Draw a tick box that shows and changes `store[key]`."""
    return _bound(ui.checkbox(label, value=store[key]).props("dense"), store, key, change)


def choice(label: str, options: Mapping[Any, str], store: dict[str, Any], key: str, change: Change = None) -> ui.select:
    """Draw a menu for `store[key]`. What is stored stays on offer, even if it is no longer among the options."""
    value = store.setdefault(key, next(iter(options), None))
    takes_several = isinstance(value, list)
    offered = dict(options)
    stored = value if takes_several else [value]
    for chosen in stored:
        offered.setdefault(chosen, str(chosen))
    menu = ui.select(offered, label=label, value=value, multiple=takes_several)
    menu.props(f"{_FIELD} options-dense").classes("medium")
    return _bound(menu, store, key, change)


def drop_zone(text: str, receive: Callable[[dict[str, bytes]], Awaitable[Any]], *, tall: bool = False) -> None:
    """Draw a place to drop or choose files. `receive` gets their content by name."""

    async def arrived(event: events.MultiUploadEventArguments) -> None:
        files = {file.name: await file.read() for file in event.files}
        with zone.client:
            await receive(files)

    def rejected() -> None:
        _alert(f"Files may take {LARGEST_UPLOAD // 10**6} MB together, and be three at most.")

    with box("drop tall" if tall else "drop"):
        limits: dict[str, Any] = {"max_total_size": LARGEST_UPLOAD, "max_files": _MOST_FILES, "on_rejected": rejected}
        zone = ui.upload(multiple=True, auto_upload=True, on_multi_upload=arrived, **limits).props("flat")
        zone.on("click", js_handler=f"(e) => e.target.matches('input') || runMethod({zone.id}, 'pickFiles', [e])")
        zone.on("failed", lambda: _alert("The upload failed. Try again."), args=[])
        zone.on("finish", js_handler=f"() => runMethod({zone.id}, 'reset', [])")
        ui.label(text)


def _bound(control: Control, store: dict[str, Any], key: str, change: Change) -> Control:
    """Bind a control to `store[key]`.

    The control must be created with the stored value. Setting that later would wipe what was typed meanwhile.
    """
    control.bind_value(store, key)
    return control.on_value_change(change) if change else control
