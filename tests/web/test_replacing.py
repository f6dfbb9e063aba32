"""Dropping a table over another, without a browser."""

import io

import numpy as np
import pandas as pd
import pytest

from setpoint import SetpointError
from setpoint.data.tables.frames import table_from_frame
from setpoint.spec.file import read_spec
from setpoint.web import work
from setpoint.web.library import StudyLibrary
from setpoint.web.losses import losses

STUDY = b'[factors]\na = {}\nb = {}\n[responses]\nstrength = { goal = "maximize" }\ncost = {}\n'


def drop(project, frame, name="trials.csv"):
    project.receive({name: frame.to_csv(index=False).encode()})


def opened(tmp_path, frame, study=STUDY):
    project = StudyLibrary(tmp_path, None).new()
    project.receive({"study.toml": study, "trials.csv": frame.to_csv(index=False).encode()})
    return project


def restarted(project):
    return StudyLibrary(project.folder.path.parent, None).find(project.key)


def said(project):
    return [sentence for loss in project.losses for sentence in loss.sentences]


def with_cell(frame, row, column, value):
    frame = frame.astype(object)
    frame.loc[row, column] = value
    return frame


@pytest.mark.parametrize("name", ["trials.csv", "other.csv"])
def test_lost_runs_are_named_until_the_earlier_table_is_put_back(tmp_path, trials, name):
    project = opened(tmp_path, trials)
    drop(project, trials.drop([3, 7]), name)
    assert said(project) == ["It lacks 2 of the 30 finished runs: rows 5 and 9."]
    project = restarted(project)
    assert said(project) == ["It lacks 2 of the 30 finished runs: rows 5 and 9."]
    project.put_back(project.losses[0].table)
    assert project.losses == []
    assert len(restarted(project).reading.table) == 30
    assert 28 in [len(pd.read_csv(path)) for path in project.folder.path.rglob("*.csv")]


def test_a_loss_that_was_accepted_is_not_named_again(tmp_path, trials):
    project = opened(tmp_path, trials)
    drop(project, trials.head(20))
    project.accept_loss(project.losses[0].table)
    assert project.losses == []
    assert restarted(project).losses == []
    assert [len(pd.read_csv(path)) for path in project.folder.path.glob("*/*.csv")] == [30]


@pytest.mark.parametrize("between", [b"", b"x,y\n1,2\n3,4\n", None], ids=["empty", "foreign", "partial"])
def test_a_second_drop_does_not_hide_a_loss_but_can_mend_it(tmp_path, trials, between):
    project = opened(tmp_path, trials)
    project.receive({"trials.csv": trials.head(20).to_csv(index=False).encode() if between is None else between})
    assert said(project)
    drop(project, trials.head(29))
    assert said(project) == ["It lacks 1 of the 30 finished runs: row 31."]
    drop(project, trials)
    assert said(project) == []


def test_changed_and_emptied_cells_are_named(tmp_path, trials):
    project = opened(tmp_path, trials)
    newer = with_cell(with_cell(with_cell(trials, 0, "strength", 1.5), 1, "cost", None), 2, "a", 77)
    drop(project, newer.iloc[::-1])
    assert said(project) == [
        f'It has no value for "cost" in row 3 (it was {trials.cost[1]:g}).',
        f'It changes "strength" in row 2 from {trials.strength[0]:g} to 1.5 '
        f'and "a" in row 4 from {trials.a[2]:g} to 77.',
    ]


def test_a_failed_run_is_a_finished_one_and_a_pending_run_is_not(tmp_path, trials):
    sheet = trials.assign(status=["done"] * 28 + ["failed", "pending"])
    sheet.loc[28:, ["strength", "cost"]] = np.nan
    project = opened(tmp_path, sheet)
    drop(project, sheet.head(28))
    assert said(project) == ["It lacks 1 of the 29 finished runs: row 30."]


def test_a_table_that_only_adds_or_corrects_the_unreadable_raises_no_question(tmp_path, trials):
    project = opened(tmp_path, with_cell(with_cell(trials.head(20), 3, "a", "about 4"), 5, "cost", None))
    book = io.BytesIO()
    newer = trials.sample(frac=1, random_state=0).iloc[:, ::-1].drop(columns="luck").rename(columns=str.upper)
    newer.to_excel(book, index=False)
    project.receive({"newer.xlsx": book.getvalue()})
    assert project.losses == []
    assert not (project.folder.path / "replaced").exists()


@pytest.mark.parametrize("seed", range(20))
def test_the_number_of_lost_runs_is_right_among_repeats_and_gaps(seed):
    rng = np.random.default_rng(seed)
    old = pd.DataFrame({"x": rng.integers(0, 2, 40), "kind": rng.choice(["A", "B"], 40)})
    old = old.assign(y=rng.integers(0, 3, 40), z=np.where(rng.random(40) < 0.3, np.nan, rng.integers(0, 2, 40)))
    lost = seed % 4
    new = old.sample(40 - lost, random_state=seed)
    found = losses(table_from_frame(old), table_from_frame(new), ["x", "kind"], ["y", "z"])
    expected = [f"It lacks {lost} of the 40 finished runs"] if lost else []
    assert [sentence.partition(":")[0] for sentence in found] == expected


@pytest.mark.parametrize("typed_in_the_app", [True, False])
def test_a_limit_keeps_the_unit_that_it_was_typed_in(tmp_path, trials, typed_in_the_app):
    study = STUDY if typed_in_the_app else STUDY.replace(b'goal = "maximize"', b"at_least = 55")
    project = opened(tmp_path, trials.rename(columns={"strength": "strength [MPa]"}), study)
    if typed_in_the_app:
        project.form.entries[2].typed["at_least"] = "55"
        project.revise()
        assert read_spec(project.folder.study_file).responses["strength [MPa]"].at_least == 55
    drop(project, trials.assign(strength=trials.strength / 6.895).rename(columns={"strength": "strength [ksi]"}))
    assert said(project) == ['"strength [MPa]" has become "strength [ksi]".']
    for each in (project, restarted(project)):
        with pytest.raises(SetpointError, match=r'set up for "strength \[MPa\]", but the table has "strength \[ksi\]"'):
            each.start("run", work.run)
    project = restarted(project)
    project.form.entries[2].typed["at_least"] = "8"
    project.accept_unit(project.form.entries[2])
    assert project.problem == ""
    assert read_spec(project.folder.study_file).responses["strength [ksi]"].at_least == 8


def test_a_new_unit_stops_nothing_if_no_amount_was_typed(tmp_path, trials):
    project = opened(tmp_path, trials.rename(columns={"a": "a [N]"}))
    drop(project, trials.rename(columns={"a": "a [kN]"}))
    assert project.problem == ""
    assert said(project) == ['"a [N]" has become "a [kN]".']
