"""A run sheet follows the table that it is planned for: its headers, its spelling, and how `run` reads it.

All the runs are generated.
"""

import itertools
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from setpoint import Study

RANGES = {"a": {"low": 0, "high": 10}, "b": {"low": 0, "high": 10}}


def test_headers_keep_their_units_without_augment(command, trials):
    headers = {"a": "a [mm]", "b": "b (°C)", "strength": "strength [MPa]"}
    trials[list(headers)].rename(columns=headers).to_csv("trials.csv", index=False)
    command("init", "trials.csv", "--maximize", "strength")
    command("design", "study.toml", "--out", "runs.csv")
    assert list(pd.read_csv("runs.csv")) == ["run", "block", *headers.values(), "status"]

    Path("trials.csv").unlink()
    command("design", "study.toml", "--out", "runs.csv")
    assert list(pd.read_csv("runs.csv"))[2:5] == ["a [mm]", "b [°C]", "strength [MPa]"]


def test_a_study_without_units_takes_them_from_the_table(trials):
    sheet = Study(trials.rename(columns={"a": "a [mm]"}), RANGES, ["strength", "gloss"]).design().sheet
    assert list(sheet)[2:6] == ["a [mm]", "b", "strength", "gloss"]


def test_planned_values_never_stand_under_another_unit(trials):
    study = Study(trials.rename(columns={"a": "a [cm]"}), RANGES, ["strength"], units={"a": "mm"})
    assert "a [mm]" in study.design().sheet
    assert '"a" in mm, but the column is now in cm' in str(study.design(runs=4, augment=True))


def test_a_code_for_missing_and_a_slip_do_not_stretch_a_design(trials):
    trials.loc[[3, 11], "a"] = -999
    trials.loc[5, "b"] = 90
    design = Study(trials, ["a", "b"], ["strength"]).design(runs=6, augment=True)
    assert design.sheet[["a", "b"]][30:].stack().between(0, 10).all()
    assert design.sheet[["a", "b"]][:30].equals(trials[["a", "b"]])
    assert '"a" is -999' in str(design)


def test_blank_dittos_count_as_runs_and_stay_blank():
    runs = pd.DataFrame(itertools.product([10.0, 20.0, 30.0], [1.5, 2.5, 3.5, 4.5]), columns=["a", "b"])
    runs["y"] = runs.a + runs.b**2
    typed = runs.assign(a=runs.a.mask(runs.a.duplicated()))
    design = Study(typed, ["a", "b"], ["y"]).design(runs=3, augment=True)
    assert design.start.existing.tolist() == runs[["a", "b"]].to_numpy().tolist()
    assert design.sheet.a[:12].equals(typed.a)
    assert Study(design.sheet, ["a", "b"], ["y"]).dataset.x[:, 0].tolist() == runs.a.tolist()


def test_numbered_labels_are_planned_as_labels(cases):
    study = Study(cases / "tables/numbered-suppliers.csv", responses={"strength": "maximize"})
    assert study.design().start.space.labels == study.dataset.space.labels


GERMAN_ROWS = [
    f"{run};1;{nozzle};{heat};{gap} mm;{run},5%;00{run % 2};{1200 + run},125;v1.2, Öl;done"
    for run, (nozzle, heat, gap) in enumerate(
        itertools.product(["0,5 bar", "1,25 bar"], ["-1,5", "0", "1,125"], ["1,125", "1,875"]), start=1
    )
]


@pytest.mark.parametrize("name", ["next.csv", "next.xlsx"])
@pytest.mark.parametrize("reading", [{}, {"decimal": ",", "encoding": "cp1252"}])
def test_a_sheet_with_decimal_commas_takes_the_place_of_its_table(tmp_path, name, reading):
    header = "run;block;Düse;Temp [°C];Spalt;Ausschuss;Los;Härte;Bemerkung;status"
    (tmp_path / "runs.csv").write_text("\n".join([header, *GERMAN_ROWS, ""]), encoding="cp1252")
    roles = {"Düse": {"category": True}, "Temp": {}, "Spalt": {}}, {"Härte": "maximize", "Ausschuss": {}}
    before = Study(tmp_path / "runs.csv", *roles, **reading)
    design = before.design("uniform", 3, augment=True)
    design.save(tmp_path / name)

    after = Study(tmp_path / name, *roles, block=False, **reading).dataset
    assert after.space.labels == {"Düse": ("0,5 bar", "1,25 bar")}
    assert after.x.tolist() == before.dataset.x.tolist()
    assert after.y["Härte"].tolist() == before.dataset.y["Härte"].tolist()
    assert after.pending.tolist() == design.settings.tolist()
    if name == "next.csv":
        assert (tmp_path / name).read_text(encoding="utf-8-sig").splitlines()[:13] == [header, *GERMAN_ROWS]
    else:
        first_run = list(openpyxl.load_workbook(tmp_path / name).active.values)[1]
        assert first_run == (1, 1, "0,5 bar", -1.5, "1,125 mm", 0.015, "001", 1201.125, "v1.2, Öl", "done")
    before.design("uniform", 4, augment=True).save(tmp_path / name)
    assert len(Study(tmp_path / name, *roles, block=False, **reading).dataset.pending) == 4


@pytest.mark.parametrize("step", [("design", "--runs", 4), ("suggest", "--jobs", 1)])
def test_a_study_that_names_its_worksheet_reads_the_augmented_copy(command, trials, step):
    trials[["a", "b", "strength"]].to_excel("trials.xlsx", sheet_name="Trials", index=False)
    command("init", "trials.xlsx", "--sheet", "Trials", "--maximize", "strength")
    command(step[0], "study.toml", *step[1:], "--augment", "--out", "more.xlsx")
    Path("study.toml").write_text(Path("study.toml").read_text().replace("trials.xlsx", "more.xlsx"))
    assert len(Study.from_file("study.toml").table) == len(trials) + 4
