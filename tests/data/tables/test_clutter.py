"""Rows and columns that are not runs, and runs that only look like them."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from setpoint._support.store import locks
from setpoint.data.roles.guessing import infer_roles
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.reading import read_table
from setpoint.errors import TableError

RUNS = pd.DataFrame(
    {
        "speed": np.repeat([100, 150, 200], 3),
        "feed": [0.1, 0.15, 0.2] * 3,
        "Ra": [1.96, 2.91, 3.65, 1.67, 2.48, 3.31, 1.4, 2.22, 2.99],
    }
)
LEGEND = "Variable,Low,High\nspeed,100,200\nfeed,0.1,0.2\n"


def lines(frame, lead=None):
    """The frame as CSV, after a first column with these cells."""
    if lead is not None:
        frame = pd.concat([pd.Series(lead, name="first"), frame], axis=1)
    return frame.to_csv(index=False, lineterminator="\n")


def summary(label, numbers):
    return ",".join([label, *map(str, numbers.round(3))]) + "\n"


@pytest.mark.parametrize(
    ("name", "runs"),
    [("mean-row.csv", 9), ("range-analysis-below.csv", 9), ("legend-below.csv", 18), ("twin-unused-columns.csv", 18)],
)
def test_the_cases_are_read_with_a_note(cases, name, runs):
    table = read_table(cases / "tables" / name)
    assert len(table) == runs
    assert len(table.notes) == 1
    assert table.warnings == ()


@pytest.mark.parametrize("statistic", ["mean", "sum", "std", "var", "min", "max", "median"])
@pytest.mark.parametrize("lead", [range(1, 10), [f"S{i}" for i in range(9)], ["steel", "brass", "alu"] * 3])
def test_a_statistic_is_known_under_any_label(read, statistic, lead):
    assert len(read(lines(RUNS, lead) + summary("Yhteenveto", RUNS.agg(statistic)))) == 9


def test_a_block_of_statistics_goes_with_its_unknown_members(read):
    block = summary("Keskiarvo", RUNS.mean()) + summary("Hajonta", RUNS.std()) + "Vinous,0,0,0.1\nTavoite,,,1.5\n"
    assert len(read(lines(RUNS, range(9)) + block)) == 9


def test_a_label_may_take_the_place_of_the_first_factor(read):
    assert len(read(lines(RUNS) + "Ortalama,,2.51\n")) == 9


def test_a_label_may_stand_in_a_later_column(read):
    assert len(read(lines(RUNS.assign(run=range(9))) + "150,0.15,2.51,Ortalama\n")) == 9


def test_a_last_centre_point_with_a_word_for_its_result_is_a_run(read):
    assert len(read(lines(RUNS.drop(index=[1, 4, 7])) + "150,0.15,broke\n")) == 7


def test_a_new_level_whose_short_result_happens_to_be_the_mean_is_a_run(read):
    assert len(read("gas,pores\nargon,1\nargon,3\nhelium,2\nhelium,6\nneon,3\n")) == 5


def test_an_unlabelled_row_of_sums_is_left_out_with_a_warning(read):
    table = read(lines(RUNS) + "1350,1.35,22.59\n")
    assert len(table) == 9
    assert "Row 11 left out" in table.warnings[0]


def test_the_means_of_groups_are_skipped(read):
    text = "speed,feed,Ra\n"
    for _, group in RUNS.groupby("speed"):
        text += group.to_csv(index=False, header=False) + summary("Średnia", group.mean()[1:])
    assert read(text).numbers("Ra").tolist() == RUNS["Ra"].tolist()


def test_a_labelled_run_below_a_summary_is_kept(read):
    table = read(lines(RUNS, range(9)) + summary("Среднее", RUNS.mean()) + "Check,200,0.1,1.45\n")
    assert table.numbers("Ra")[-2:].tolist() == [2.99, 1.45]
    assert 'starts with "Check"' in table.warnings[0]


@pytest.mark.parametrize("last", ["10,150,0.15,2.51", "CP,150,0.15,", "10,200,0.2,3.65", "10a,150,0.15,2.7"])
def test_a_centre_point_or_a_corner_is_a_run(read, last):
    assert len(read(lines(RUNS, range(1, 10)) + last + "\n")) == 10


def test_no_run_of_a_plan_is_lost_though_whole_results_often_match_a_statistic(read):
    rng = np.random.default_rng(0)
    corners = list(itertools.product([10, 20], repeat=2))
    for _ in range(40):
        plan = pd.DataFrame(corners * rng.integers(1, 3) + [(15, 15)] * rng.integers(0, 3), columns=["a", "b"])
        plan["y"] = np.round((plan["a"] + plan["b"]) / 5 + rng.normal(0, 0.4, len(plan)))
        for lead in (None, range(len(plan)), [f"S{i}" for i in range(len(plan))]):
            assert len(read(lines(plan, lead))) == len(plan)


@pytest.mark.parametrize("text", [lines(RUNS) + "\n" + LEGEND, LEGEND + "\n" + lines(RUNS)])
@pytest.mark.parametrize("wanted", [(), ("Ra",)])
def test_a_legend_above_or_below_is_skipped(read, text, wanted):
    assert read(text, wanted=wanted).numbers("Ra").tolist() == RUNS["Ra"].tolist()


def test_a_legend_needs_no_header(read):
    assert len(read(lines(RUNS) + "\nspeed,100,200\nfeed,0.1,0.2\n")) == 9


def test_a_second_table_that_could_be_more_runs_is_refused(read):
    with pytest.raises(TableError, match="several tables"):
        read(lines(RUNS) + "\n" + lines(RUNS.rename(columns={"Ra": "Roughness"})), wanted=["Ra"])


def test_twin_columns_are_used_only_by_their_full_names(read):
    table = read("temp,temp,speed,feed,Ra\n" + "".join(f"{t},{t + 1},{t % 7},{t % 3},{t}\n" for t in range(20, 29)))
    assert "give it its own name" in table.warnings[0]
    assert table.numbers("temp (in column B)")[0] == 21
    assert table.unit("temp (in column B)") == ""
    assert not any("temp" in name for name in infer_roles(table, ["Ra"], []).factors)
    with pytest.raises(TableError, match="could mean"):
        table.numbers("temp")


def test_hidden_rows_are_named(cases):
    assert "Rows 20, 21, 22 are hidden" in read_table(cases / "tables" / "hidden-rows.xlsx").warnings[0]


def test_formulas_without_a_value_are_named(cases, command):
    path = cases / "tables" / "unsaved-formulas.xlsx"
    done = command("run", path, "--maximize", "strength", "--ignore", "s1", "--ignore", "s2")
    assert done.status == 2
    assert 'cell F2: the formula in column "strength" has no saved value' in done.text


@pytest.mark.parametrize(("saved", "is_refused"), [([0, 0, 0], True), ([0, 2, 4], False)])
def test_zeros_that_stand_in_for_every_formula_are_no_results(tmp_path, saved, is_refused):
    with xlsxwriter.Workbook(tmp_path / "runs.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "y"])
        for run, value in enumerate(saved):
            sheet.write(run + 1, 0, run)
            sheet.write_formula(run + 1, 1, f"=2*A{run + 2}", None, value)
    assert bool(read_table(tmp_path / "runs.xlsx").faults("y")) == is_refused


def test_labels_with_their_own_share_stay_apart(cases):
    table = read_table(cases / "tables" / "labels-by-case.csv")
    assert set(table.labels("dopant")) == {"CO", "Co", "Ni"}
    assert "kept apart" in table.warnings[0]


@pytest.mark.parametrize(("lower", "where"), [(1, "notes"), (3, "warnings")])
def test_labels_that_split_one_share_are_merged_and_reported(lower, where):
    table = table_from_frame(pd.DataFrame({"metal": ["Steel"] * (6 - lower) + ["steel"] * lower + ["Brass"] * 6}))
    assert set(table.labels("metal")) == {"Steel", "Brass"}
    assert '"steel" is read as "Steel"' in getattr(table, where)[0]


def test_parquet_reads_as_the_frame_does(tmp_path):
    frame = RUNS.assign(scrap="3.4%", cure=pd.to_timedelta(90, unit="s"), metal=pd.Categorical(["a", "b", None] * 3))
    frame.set_index(pd.date_range("2024-01-01", periods=9, name="made")).to_parquet(tmp_path / "runs.parquet")
    table = read_table(tmp_path / "runs.parquet")
    assert table.kind("made") == "date"
    assert table.numbers("Ra").tolist() == RUNS["Ra"].tolist()
    assert table.numbers("scrap")[0] == 3.4
    assert table.numbers("cure")[0] == 90
    assert table.labels("metal")[:3].tolist() == ["a", "b", None]


def test_a_cut_parquet_file_is_refused(read):
    with pytest.raises(TableError, match="cut off Parquet"):
        read(RUNS.to_parquet()[:-20])


def test_a_first_column_named_like_parquet_is_text(read):
    assert read("PAR1,PAR2\n1,2\n").columns == ("PAR1", "PAR2")


@pytest.fixture
def locked(tmp_path, monkeypatch):
    """Make a table that refuses to open so many times."""

    def lock(times):
        path = tmp_path / "runs.csv"
        path.write_text(lines(RUNS))
        tries = itertools.count()
        real_open = Path.open

        def refusing_open(self, *arguments, **options):
            if self == path and next(tries) < times:
                raise PermissionError(13, "Permission denied")
            return real_open(self, *arguments, **options)

        monkeypatch.setattr(locks, "PAUSES", (0, 0, 0))
        monkeypatch.setattr(Path, "open", refusing_open)
        return path

    return lock


def test_a_locked_table_is_tried_again(locked):
    assert len(read_table(locked(2))) == 9


def test_a_table_that_stays_locked_is_named(locked):
    with pytest.raises(TableError, match=r"runs.csv cannot be opened.*Excel"):
        read_table(locked(100))


def with_block_beside(block):
    lines = RUNS.to_csv(index=False).splitlines()
    return "".join(f"{line},,{beside}\n" for line, beside in itertools.zip_longest(lines, block, fillvalue=","))


@pytest.mark.parametrize(
    "block",
    [
        ["Mittel,2.51", "Max,3.65"],
        ["Kennzahl,Ra", "Mittel,2.51", "s,0.76", "Grenze,3"],
        ["Mittel,Max", "2.51,3.65"],
        ["Min,1.4", "Max,3.65"],
    ],
)
def test_statistics_beside_the_runs_are_skipped(read, block):
    table = read(with_block_beside(block))
    pd.testing.assert_frame_equal(table.to_frame(), RUNS, check_dtype=False)
    assert table.notes == ("Statistics beside the runs skipped in column E and F.",)


def test_more_runs_beside_the_runs_are_no_statistics(read):
    with pytest.raises(TableError, match="side by side"):
        read(with_block_beside(["rpm,Rz", "100,1.4", "200,3.65"]))
