"""The manual is true: its examples run, and print what it shows."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from setpoint import Study
from setpoint.models import MODELS

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT))

from tools.manual.pages import images_in, marked_pages, pictures_made, remade, settled  # noqa: E402

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def snippets(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", marked_pages(), ids=lambda page: page.stem)
def test_a_page_shows_what_its_examples_print(page, tmp_path):
    committed = page.read_text(encoding="utf-8")
    if '"ccx ' in committed and not shutil.which("ccx"):
        pytest.skip("ccx is not on the PATH")
    real = remade(page, tmp_path)
    assert committed == settled(real, committed), f"Run: python -m tools.manual {page.stem}"
    assert tmp_path.name not in real


@pytest.mark.parametrize(
    ("real", "is_same"),
    [
        ("24 runs: 0.248 and 839.230600504576", True),
        ("24 runs: 0.249 and 839.230600511111", True),
        ("24 runs: 0.250 and 839.230600504576", False),
        ("24 runs: 0.248 and 839.330600504576", False),
        ("25 runs: 0.248 and 839.230600504576", False),
        ("24 cuts: 0.248 and 839.230600504576", False),
        ("24 runs: 0.248 and 839.230600504576\nand a further line", False),
    ],
)
def test_only_rounding_is_forgiven(real, is_same):
    committed = "24 runs: 0.248 and 839.230600504576"
    assert (settled(real, committed) == committed) == is_same


def test_every_picture_is_made_by_the_script():
    made = {image for page in marked_pages() for image in pictures_made(page)}
    shown = {image for page in PAGES for image in images_in(page, page.read_text(encoding="utf-8"))}
    stored = {image.resolve() for image in ROOT.glob("docs/**/*.png")}
    assert shown == made
    assert stored == made
    assert [image.name for image in stored if image.stat().st_size > 150_000] == []


def test_the_tutorial_confirms_the_setting_that_it_recommends():
    last_answer = [text for text in snippets("docs/tutorial.md", "text") if text.startswith("Use ")][-1]
    setting = re.match(r"Use temperature (\S+), dwell (\S+) and pressure (\S+)\.\n", last_answer).groups()
    assert snippets("docs/tutorial.md", "csv")[-1].splitlines()[1] == ",".join(setting) + ",,"


def test_the_readmes_python(command, capsys):
    command("example", "ultrasonic-rolling", "demo")
    exec(snippets("README.md", "python")[0], {})
    assert "pressure" in capsys.readouterr().out


def test_the_study_file_snippet(command):
    command("example", "ultrasonic-rolling", ".")
    Path("study.toml").write_text(snippets("docs/study-file.md", "toml")[0])
    result = Study.from_file("study.toml").run()
    settings = result.recommendation.settings
    assert settings["speed"] * settings["feed"] >= 10
    assert result.today.predictions["cycle_time"].mean == pytest.approx(110 * 2 / 18)


def test_the_pipelines_snippet(command):
    command("example", "ultrasonic-rolling", ".")
    Path("study.toml").write_text(snippets("docs/pipelines.md", "toml")[0])
    result = Study.from_file("study.toml").run(jobs=1)
    assert result.to_dict()["pipelines"]["residual_stress"]["features"][-1] == "contact_stress"
    assert result.recurrence["pressure"][0] >= 900


def test_the_materials_snippet(command):
    command("example", "spot-welding", ".")
    Path("study.toml").write_text(snippets("docs/materials.md", "toml")[0])
    assert Study.from_file("study.toml").run().recommendation.predictions["nugget"].mean == pytest.approx(6, abs=0.1)


def test_the_readmes_command_for_a_table_of_your_own(command, trials):
    """On a generated table with the columns that it names."""
    runs = trials[["a", "b"]].assign(hardness=trials["strength"], roughness=trials["cost"] / 50)
    runs.to_excel("trials.xlsx", index=False)
    done = command(*shlex.split(snippets("README.md", "sh")[3])[1:])
    assert done.status == 0, done.text


def test_adding_a_model(capsys):
    exec(snippets("docs/adding-a-model.md", "python")[0], {})
    assert "svr" in capsys.readouterr().out


def test_every_link_in_the_manual_leads_somewhere():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / (name or page.name)
            assert target.exists(), (page.name, name)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles], (
                    page.name,
                    anchor,
                )


def test_the_manual_lists_every_model_with_its_parameters():
    rows = {
        line.split("`")[1]: line for line in (ROOT / "docs/pipelines.md").read_text().splitlines() if line[:3] == "| `"
    }
    for name, kind in MODELS.items():
        listed = set(re.findall(r"\w+", rows[name] + rows["random-forest"] * ("Those four" in rows[name])))
        assert {*kind.space, *kind.further} <= listed


def test_ci_runs_the_readmes_test_command():
    assert snippets("README.md", "sh")[2].strip() in (ROOT / ".ci" / "run").read_text()
