import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.stats import qmc

from setpoint.data.roles.bookkeeping import block_column, date_column, order_column, statuses
from setpoint.data.roles.guessing import infer_roles
from setpoint.data.tables.frames import table_from_frame
from setpoint.errors import TableError


def factorial(repeats=2):
    levels = list(itertools.product([100, 150, 200], [0.1, 0.2, 0.3]))
    return pd.DataFrame(levels * repeats, columns=["speed", "feed"])


def noise(size, seed=0):
    return np.random.default_rng(seed).normal(50, 5, size).round(2)


def roles_of(frame, responses=("y",), taken=()):
    return infer_roles(table_from_frame(frame), responses, taken)


def test_bookkeeping_columns_are_ignored_with_a_reason():
    shuffled = np.random.default_rng(0).permutation(18) + 1
    extras = {
        "RunOrder": (shuffled, "run order"),
        "Prøve": (shuffled[::-1], "run order"),
        "Sample ID": ([f"S{i // 2}" for i in range(18)], "identifier"),
        "Rep": ([1] * 9 + [2] * 9, "repeat number"),
        "Made": (pd.date_range("2024-03-01", periods=18), "date"),
        "Machine": ("M1", "constant"),
        "Comments": (["chatter", "fine"] * 9, "free text"),
        "Spare": (None, "empty"),
        "block": ([1, 2] * 9, "run-sheet column"),
        "status": (["done", "failed"] * 9, "run-sheet column"),
        "y_predicted": (noise(18), "prediction"),
        "y_low": (noise(18), "prediction"),
        "extrapolates": ([True, False] * 9, "prediction"),
    }
    roles = roles_of(factorial().assign(y=noise(18), **{name: cells for name, (cells, _) in extras.items()}))
    assert roles.factors == ("speed", "feed")
    assert roles.ignored == {name: reason for name, (_, reason) in extras.items()}
    assert roles.doubtful == {}


@pytest.mark.parametrize("name", ["hardness", "Q", "Glanzgrad"])
@pytest.mark.parametrize("position", range(4))
def test_a_second_outcome_is_doubtful_wherever_it_stands(name, position):
    frame = factorial().assign(y=noise(18))
    frame.insert(position, name, noise(18, seed=1))
    roles = roles_of(frame)
    assert (roles.factors, list(roles.doubtful)) == (("speed", "feed"), [name])


def test_copied_rows_do_not_make_an_outcome_look_planned():
    frame = factorial(1).assign(hardness=noise(9, seed=1), y=noise(9))
    assert list(roles_of(pd.concat([frame, frame])).doubtful) == ["hardness"]


def test_verdicts_and_twins_of_the_response_are_doubtful():
    frame = pd.DataFrame({"a": noise(30, 1), "q": 2 * noise(30), "b": noise(30, 2), "class": ["OK", "NOK"] * 15})
    assert list(roles_of(frame.assign(y=noise(30))).doubtful) == ["q", "class"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("passes", range(1, 19)),
        ("n", range(1, 19)),
        ("Number of layers", range(1, 19)),
        ("gap", np.linspace(0.5, 2.2, 18)),
        ("Tube ID (mm)", [4, 6] * 9),
        ("Workpiece hardness", [45] * 9 + [60] * 9),
        ("T_low", [20] * 9 + [40] * 9),
        ("Run time", [10] * 9 + [30] * 9),
        ("coolant", ["None"] * 9 + ["oil"] * 9),
    ],
)
def test_settings_that_resemble_something_else_are_factors(name, cells):
    frame = factorial().assign(y=noise(18))
    frame.insert(0, name, list(cells))
    assert roles_of(frame).factors == (name, "speed", "feed")


@pytest.mark.parametrize("runs", [10, 25, 200])
@pytest.mark.parametrize("seed", range(5))
def test_space_filling_plans_raise_no_question(runs, seed):
    rng = np.random.default_rng(seed)
    for points in (qmc.LatinHypercube(3, seed=seed).random(runs), rng.random((runs, 3))):
        frame = pd.DataFrame(points.round(3), columns=["a", "b", "c"])
        frame.insert(0, "k", rng.choice([1, 2, 4], runs))
        assert roles_of(frame.assign(y=frame.a + frame.b**2)).factors == ("k", "a", "b", "c")


def test_responses_may_come_first():
    frame = pd.DataFrame({"y": noise(20), "a": noise(20, 1), "b": noise(20, 2)})
    assert roles_of(frame).factors == ("a", "b")
    assert roles_of(frame, taken=["a"]).factors == ("b",)


def test_without_responses_the_likely_outcomes_are_doubtful():
    roles = roles_of(factorial().assign(p=noise(18), q=noise(18, 1)), responses=())
    assert (roles.factors, list(roles.doubtful)) == (("speed", "feed"), ["p", "q"])


def test_order_date_and_block_columns(read):
    table = read("StdOrder,RunOrder,Time,Date,Blocks,x\n1,2,10:00,2024-03-02,1,5\n2,1,09:00,2024-03-01,2,6\n")
    assert (order_column(table), date_column(table), block_column(table)) == ("RunOrder", "Date", "Blocks")
    table = read("passes,Run time,y\n1,1,5\n2,2,6\n")
    assert (order_column(table), date_column(table), block_column(table)) == (None, None, None)


def test_statuses(read):
    assert statuses(read("x,Status\n1,Done\n2,PENDING\n3,failed\n4,\n")).tolist() == [
        "done",
        "pending",
        "failed",
        "done",
    ]
    assert statuses(read("x,Status\n1,new\n2,worn\n")).tolist() == ["done", "done"]
    assert statuses(read("x,y\n1,2\n")).tolist() == ["done"]
    with pytest.raises(TableError, match='row 4: "faild" in column "status" is not a status'):
        statuses(read("x,status\n1,done\n2,done\n3,faild\n"))
