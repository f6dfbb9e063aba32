import numpy as np
import pandas as pd
import pytest

from setpoint.data.dataset import build_dataset
from setpoint.data.tables.editing import with_cells_from, without_cells
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.reading import read_table
from setpoint.spec.declared import Response, Spec


@pytest.fixture
def frame():
    return pd.DataFrame({"speed": [1, 2, 3, 4], "hardness": [5.0, 6.0, 7.0, 8.0]}, index=["a", "b", "c", "d"])


def test_a_frame_gives_its_own_labels(frame):
    assert table_from_frame(frame).index_labels(np.array([3, 0])) == ["d", "a"]


def test_no_rows_have_no_labels(frame):
    assert table_from_frame(frame).index_labels([]) == []


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(4),
        pd.Index([40, 10, 30, 10]),
        pd.date_range("2024-01-01", periods=4),
        pd.MultiIndex.from_product([["lot 1", "lot 2"], [1, 2]]),
    ],
)
def test_any_kind_of_index_is_kept(frame, index):
    assert table_from_frame(frame.set_axis(index)).index_labels([1, 2]) == [index[1], index[2]]


def test_labels_follow_the_rows_through_copies(frame):
    table = table_from_frame(frame).take(np.array([3, 1, 2])).take(np.array([0, 2]))
    table = without_cells(table, "hardness", np.array([0]))
    table = with_cells_from(table, "speed", np.array([0, 0])).with_percent_as_fraction()
    assert table.index_labels([0, 1]) == ["d", "c"]


def test_labels_stay_right_when_empty_and_pending_rows_are_left_out():
    speed = [1, None, 2, 3, 4, 5, 6, 7]
    hardness = [5, None, 6, None, 8, 7, 9, 12]
    frame = pd.DataFrame({"speed": speed, "hardness": hardness}, index=list("abcdefgh"))
    runs = build_dataset(Spec(responses={"hardness": Response(goal="maximize")}), table_from_frame(frame)).table
    assert runs.index_labels(np.arange(len(runs))) == list("acefgh")


def test_a_file_gives_its_row_numbers_past_empty_and_summary_rows(read):
    table = read("Trials\n\nspeed,hardness\n1,5\n\n2,6\n3,10\nMean,7\n")
    assert table.index_labels(np.arange(len(table))) == [4, 6, 7]


def test_a_parquet_file_gives_its_row_numbers(frame, tmp_path):
    pytest.importorskip("pyarrow")
    frame.to_parquet(tmp_path / "runs.parquet")
    assert read_table(tmp_path / "runs.parquet").index_labels([0, 3]) == [1, 4]
