"""Design, fill in, run, suggest, fill in, run: every cell of every earlier run comes through.

The sheets are filled in and compared with csv and openpyxl, so that the product's reader does not check itself.
"""

import csv
import datetime
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from setpoint import Study

LABELS = [
    ["2 mm", "3 mm", "4 mm"],
    ["0.5 bar", "1.25 bar"],
    ["5%", "12.5%"],
    ["007", "012"],
    ["CO", "Co", "Ni"],
    ["=A", "-B", "é, ü"],
    ["304", "316L"],
    ["0", "1"],
    ["1:10", "1:5"],
]
WALLS = ["2 mm", 0.8, 0, 1.125, "4.5%"]


def read_rows(path):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [{name: cell or None for name, cell in row.items()} for row in csv.DictReader(file)]
    header, *rows = openpyxl.load_workbook(path, data_only=True).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def fill_in(path, results):
    """Type results into the runs that have none, and leave their status alone."""
    rows = read_rows(path)
    typed = {number: results(row) for number, row in enumerate(rows) if row["strength [MPa]"] is None}
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(row | typed.get(number, {}) for number, row in enumerate(rows))
        return
    book = openpyxl.load_workbook(path)
    for number, cells in typed.items():
        for name, value in cells.items():
            book.active.cell(number + 2, list(rows[0]).index(name) + 1, value)
    book.save(path)


def as_number(cell):
    """A workbook may hold the label 1 as text or as a number, and shows the same."""
    return int(cell) if isinstance(cell, str) and cell in ("0", "1") else cell


def assert_copied(earlier, later):
    for before, after in zip(earlier, later[: len(earlier)], strict=True):
        expected = {name: as_number(cell) for name, cell in (before | {"status": "done"}).items()}
        assert {name: as_number(after[name]) for name in before} == expected
    assert {row["status"] for row in later[len(earlier) :]} == {"pending"}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("seed", range(len(LABELS)))
def test_the_loop_keeps_every_cell(tmp_path, suffix, seed):
    rng = np.random.default_rng([seed, len(suffix)])
    labels = LABELS[seed]
    wall = WALLS[seed % len(WALLS)]
    step = float(rng.choice([0.001, 0.05, 0.25, 10]))
    decimals = int(rng.integers(7))
    factors = {
        "insert": {"levels": labels},
        "gap": {"low": 0, "high": 20 * step, "step": step},
        "wall": {"given": wall},
    }
    responses = {"strength [MPa]": "maximize", "scrap": {}}

    def results(row):
        strength = round(50 + float(row["gap"]) / step + rng.normal(), decimals)
        return {"strength [MPa]": f"{strength:.15g}" if suffix == ".csv" else strength, "scrap": int(rng.integers(2))}

    first, second, third = (tmp_path / f"{name}{suffix}" for name in ("runs", "next", "more"))
    Study(factors=factors, responses=responses).design("uniform", 9, seed=seed).save(first)
    fill_in(first, results)
    study = Study(first, factors, responses)
    assert study.run(jobs=1).to_dict()["recommendation"]["settings"]["insert"] in labels
    study.suggest(2, augment=True, jobs=1).save(second)
    assert_copied(read_rows(first), read_rows(second))

    fill_in(second, results)
    study = Study(second, factors, responses)
    record = study.run(jobs=1).to_dict()
    assert [response["rows"] for response in record["responses"].values()] == [11, 11]
    assert sorted(study.dataset.space.labels["insert"]) == sorted(labels)
    study.design("uniform", 2, augment=True).save(third)
    assert_copied(read_rows(second), read_rows(third))


def test_new_runs_are_spelt_like_the_earlier_ones(tmp_path):
    rows = [f"{a} mm,{b}%,0:0{a}:30,${b},{a * b},n/a,00{a}" for a in (2, 3, 5) for b in (1, 4, 9)]
    (tmp_path / "t.csv").write_text("\n".join(["gap,fill,cure,price,y,spare,lot", *rows]))
    factors = ["gap", "fill", "cure", "price"]
    Study(tmp_path / "t.csv", factors, ["y"]).design("uniform", 3, augment=True).save(tmp_path / "more.csv")
    assert all(row in (tmp_path / "more.csv").read_text() for row in rows)
    *_, new = read_rows(tmp_path / "more.csv")
    assert (new["gap"][-3:], new["fill"][-1], new["cure"][:3], new["price"][0]) == (" mm", "%", "0:0", "$")
    assert len(Study(tmp_path / "more.csv", factors, ["y"]).dataset.pending) == 3


def through_libreoffice(path):
    """Open and save the workbook, which also computes its formulas."""
    program = shutil.which("soffice")
    if not program:
        pytest.skip("LibreOffice's soffice is not on the PATH")
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    words = [program, profile, "--headless", "--convert-to", "xlsx", "--outdir", path.parent / "saved", path]
    subprocess.run(words, check=True, capture_output=True, env=os.environ | {"LC_ALL": "C.UTF-8"})
    return Path(path.parent, "saved", path.name)


def test_percent_time_and_formula_cells_survive_libreoffice(tmp_path):
    factors = {"insert": {"levels": ["2 mm", "3 mm"]}, "heat": {"low": 100, "high": 200, "step": 5}}
    responses = {"strength [MPa]": "maximize", "scrap": {"at_most": "4.5%"}, "cycle": {}}

    def fill_in_and_save(path):
        book = openpyxl.load_workbook(path)
        header = [cell.value for cell in book.active[1]]
        for row in book.active.iter_rows(min_row=2):
            cells = dict(zip(header, row, strict=True))
            heat = cells["heat"].value
            if cells["scrap"].value is None:
                cells["strength [MPa]"].value = f"={cells['heat'].coordinate}/4+{cells['run'].value % 3}/10"
                cells["scrap"].value = (heat - 100) / 1250
                cells["scrap"].number_format = "0.0%"
                cells["cycle"].value = datetime.timedelta(seconds=heat - 22)
                cells["cycle"].number_format = "[h]:mm:ss"
        book.save(path)
        return through_libreoffice(path)

    Study(factors=factors, responses=responses).design("uniform", 11).save(tmp_path / "runs.xlsx")
    first = fill_in_and_save(tmp_path / "runs.xlsx")
    study = Study(first, factors, responses)
    assert study.run(jobs=1).to_dict()["recommendation"]["settings"]["heat"] in (150, 155)  # 4.5% is reached at 156
    study.suggest(2, augment=True, jobs=1).save(tmp_path / "next.xlsx")
    assert_copied(read_rows(first), read_rows(tmp_path / "next.xlsx"))

    second = fill_in_and_save(tmp_path / "next.xlsx")
    sheet = openpyxl.load_workbook(second).active
    assert sheet.cell(2, list(read_rows(second)[0]).index("scrap") + 1).number_format.endswith("%")
    study = Study(second, factors, responses)
    heat = np.array([row["heat"] for row in read_rows(second)])
    assert study.dataset.y["scrap"] == pytest.approx((heat - 100) / 12.5)
    assert study.dataset.y["cycle"] == pytest.approx(heat - 22)
    assert study.run(jobs=1).to_dict()["responses"]["strength [MPa]"]["rows"] == 13
