"""Run the manual's examples, and rewrite their output and pictures.

python -m tools.manual                  # every page
python -m tools.manual run anova        # docs/run.md and docs/anova.md
python -m tools.manual --no-pictures    # only the text, which needs no browser
"""

import argparse
import os
import tempfile
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does, before NumPy is imported

from .pages import DOCS, marked_pages, remade
from .pictures import Camera


def main() -> None:
    """Remake the pages that the command line names, or all of them."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", nargs="*", help="Names of pages under docs/, without .md. By default, all.")
    parser.add_argument("--no-pictures", action="store_true", help="Leave the pictures as they are.")
    arguments = parser.parse_args()
    pages = [DOCS / f"{name}.md" for name in arguments.pages] or marked_pages()
    with Camera() as camera:
        for page in pages:
            print(page.relative_to(DOCS.parent), flush=True)
            with tempfile.TemporaryDirectory() as folder:
                text = remade(page, Path(folder), None if arguments.no_pictures else camera)
            page.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
