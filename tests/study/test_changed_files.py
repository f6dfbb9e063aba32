"""A file that the user has changed is kept, and one that they have not is replaced without a question."""

from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from setpoint import Study
from setpoint.errors import OutputError

FACTORS = {"a": {"low": 0, "high": 10, "step": 1}, "b": {"low": 0, "high": 10, "step": 1}}


def plan(seed):
    return Study(factors=FACTORS, responses=["y"]).design(seed=seed)


def edit_a_factor(path):
    if path.suffix == ".csv":
        sheet = pd.read_csv(path)
        sheet.loc[0, "a"] = 77
        sheet.to_csv(path, index=False)
    else:
        book = openpyxl.load_workbook(path)
        book.active["C2"] = 77
        book.save(path)


@pytest.mark.parametrize("name", ["runs.csv", "runs.xlsx"])
def test_a_sheet_is_replaced_until_a_cell_is_edited(tmp_path, name):
    path = tmp_path / name
    plan(0).save(path)
    first = path.read_bytes()
    plan(1).save(path)
    assert path.read_bytes() != first
    assert [file.name for file in tmp_path.glob("[!.]*")] == [name]
    edit_a_factor(path)
    edited = path.read_bytes()
    for seed in (1, 2):
        with pytest.raises(OutputError, match="left as it is"):
            plan(seed).save(path)
    assert path.read_bytes() == edited


@pytest.mark.parametrize("name", ["runs.csv", "runs.xlsx"])
def test_an_untouched_plan_is_replaced_by_one_for_other_factors(tmp_path, name):
    plan(0).save(tmp_path / name)
    other = Study(factors={"c": FACTORS["a"]}, responses=["y"]).design()
    other.save(tmp_path / name)
    assert (tmp_path / name).read_bytes() == other.content(tmp_path / name)


def test_a_csv_sheet_of_unknown_history_is_kept_as_a_copy(tmp_path):
    plan(0).sheet.to_csv(tmp_path / "runs.csv", index=False)
    edit_a_factor(tmp_path / "runs.csv")
    edited = (tmp_path / "runs.csv").read_bytes()
    _, copy = plan(1).save(tmp_path / "runs.csv")
    assert copy.read_bytes() == edited


@pytest.mark.parametrize("name", ["next.csv", "next.xlsx"])
def test_an_untouched_sheet_with_results_is_replaced_only_by_one_that_has_them_too(tmp_path, trials, name):
    study = Study(trials, FACTORS, ["strength"])
    study.design(runs=4, augment=True).save(tmp_path / name)
    study.design(runs=6, augment=True).save(tmp_path / name)
    with pytest.raises(OutputError, match="left as it is"):
        study.design().save(tmp_path / name)


@pytest.fixture(scope="module")
def result():
    runs = pd.DataFrame([(a, b, a - (b - 4) ** 2) for a in (0, 5, 10) for b in (0, 5, 10)], columns=["a", "b", "y"])
    return Study(runs, FACTORS, {"y": "maximize"}).run(jobs=1)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("pareto.csv", b"\n10,", b"\n9,"),
        ("pareto.csv", b"\n", b"\n1,2\n"),
        ("result.json", b'"seed": 0', b'"seed": 1'),
        ("report.html", b"<main>", b"<main>Approved by QA."),
    ],
)
def test_a_result_is_replaced_until_it_is_edited(tmp_path, result, name, old, new):
    result.save(tmp_path)
    result.save(tmp_path)
    edited = (tmp_path / name).read_bytes().replace(old, new, 1)
    (tmp_path / name).write_bytes(edited)
    with pytest.raises(OutputError, match=f"{name} was changed"):
        result.save(tmp_path)
    assert (tmp_path / name).read_bytes() == edited
    (tmp_path / name).unlink()
    assert len(result.save(tmp_path)) == 4


def test_results_without_checksums_are_judged_by_the_size_of_the_front(tmp_path, result):
    def write_without_checksums():
        for name, content in result.files().items():
            Path(tmp_path, name).write_bytes(content)

    write_without_checksums()
    assert len(result.save(tmp_path)) == 4
    write_without_checksums()
    with (tmp_path / "pareto.csv").open("a") as front:
        front.write("3,4\n")
    with pytest.raises(OutputError, match=r"pareto\.csv was changed"):
        result.save(tmp_path)


def test_a_page_of_the_users_own_is_kept(tmp_path, trials):
    (tmp_path / "mine.html").write_text("<p>My notes</p>")
    with pytest.raises(OutputError, match="not from setpoint"):
        Study(trials, FACTORS, ["strength"]).anova().save(tmp_path / "mine.html")
