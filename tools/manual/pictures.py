"""Pictures of the reports and of the app, taken in Chromium."""

import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from PIL import Image, ImageChops
from playwright.sync_api import Browser, Page, sync_playwright

REPORT_WIDTH = 1180
"""The browser's width for a report, in pixels. It is wide enough for tables to stand side by side."""

APP_WIDTH = 1280
"""The browser's width for the app, at which all its tabs fit."""

MARGIN = 12
"""The blank pixels that are kept around a picture."""

PATIENCE = 180_000
"""How long to wait for a page, in milliseconds. Without a graphics card, 3D plots are slow."""

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


class Camera(ExitStack):
    """Takes pictures. The browser and the app start when they are first needed, and stop with the `with` block."""

    def report(self, image: Path, html: str, anchor: str, first: str = "", last: str = "") -> None:
        """Take a picture of a report's section.

        Args:
            image: The file to write.
            html: The report.
            anchor: The section's id.
            first: A Playwright selector for the element of the section at which to start. By default, its top.
            last: The same for the element with which to end. By default `first`, or else the section's bottom.
        """
        other_sections = rf'<section id="(?!{re.escape(anchor)}").*?</section>'  # their plots take time to draw
        page = self._new_page(REPORT_WIDTH)
        page.set_content(re.sub(other_sections, "", html, flags=re.DOTALL))
        page.wait_for_selector("body[data-drawn]")
        section = page.locator(f"section#{anchor}")
        top = (section.locator(first).first if first else section).bounding_box()
        bottom = section.locator(last).first.bounding_box() if last else top
        clip = {"x": 0, "y": top["y"], "width": REPORT_WIDTH, "height": bottom["y"] + bottom["height"] - top["y"]}
        _save(page.screenshot(full_page=True, clip=clip), image)
        page.close()

    def app(self, image: Path, tab: str, wait: str, press: str = "", height: str = "800") -> None:
        """Take a picture of the app, in which the ultrasonic rolling example has been run.

        Args:
            image: The file to write.
            tab: The tab to open.
            wait: A Playwright selector for something that shows once the tab is ready.
            press: A button to press on the tab.
            height: The height of the browser's window, in pixels.
        """
        page = self._app_page
        page.set_viewport_size({"width": APP_WIDTH, "height": int(height)})
        page.get_by_role("tab", name=tab).click()
        if press:
            page.get_by_role("button", name=press, exact=True).click()
        page.locator(wait).first.wait_for()
        page.mouse.move(0, 0)
        page.wait_for_timeout(2500)  # for ripples to fade and plots to settle
        _save(page.screenshot(), image)

    @cached_property
    def _browser(self) -> Browser:
        program = os.environ.get("SETPOINT_CHROMIUM") or shutil.which("chromium")
        if not program:
            sys.exit("Pictures need chromium on the PATH, or SETPOINT_CHROMIUM. --no-pictures does without.")
        playwright = self.enter_context(sync_playwright())
        return playwright.chromium.launch(executable_path=program, args=_QUIET)

    @cached_property
    def _app_page(self) -> Page:
        folder = self.enter_context(tempfile.TemporaryDirectory())
        words = [sys.executable, "-m", "setpoint", "serve", "--port", "0", "--no-browser"]
        server = self.enter_context(subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True))
        self.callback(server.terminate)
        link = re.search(r"http://\S+", server.stdout.readline())[0]
        page = self._new_page(APP_WIDTH)
        self.callback(page.close)
        page.goto(link)
        page.get_by_role("button", name="Example: ultrasonic rolling").click()
        page.get_by_role("button", name="Run", exact=True).click()
        page.frame_locator("iframe").locator("body[data-drawn]").wait_for()
        return page

    def _new_page(self, width: int) -> Page:
        page = self._browser.new_page(viewport={"width": width, "height": 800}, color_scheme="light")
        page.set_default_timeout(PATIENCE)
        return page


def _save(png: bytes, image: Path) -> None:
    """Crop a screenshot to its content, and store it with 256 colours, which is a third of the size."""
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    background = picture.getpixel((0, picture.height - 1))
    content = picture.crop(ImageChops.difference(picture, Image.new("RGB", picture.size, background)).getbbox())
    framed = Image.new("RGB", (content.width + 2 * MARGIN, content.height + 2 * MARGIN), background)
    framed.paste(content, (MARGIN, MARGIN))
    framed.quantize(256, method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(image, optimize=True)
