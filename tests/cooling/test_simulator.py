import inspect
import json
import pickle
from pathlib import Path

import meshio
import numpy as np
import pandas as pd
import pytest

from setpoint import SetpointError, Study, spray_cooling
from setpoint.cooling.outputs import coefficient_of_eq_13
from setpoint.cooling.setup import INPUTS, Setup
from setpoint.starting.files import EXAMPLES

EXAMPLE = EXAMPLES / "roll-cooling"


@pytest.mark.parametrize(
    "inputs", [{}, {"roll_speed": 120}, {"axial_position": 20, "supply_pressure": 0.02}, {"roll_speed": -4}]
)
def test_mass_and_energy_balance(inputs):
    cooling = spray_cooling(resolution=0.5, **inputs)
    assert cooling.to_dict()["balances"] == pytest.approx({"mass": 1, "energy": 1}, abs=0.01)
    field = cooling.fields.temperatures
    assert field.min() > 300
    assert field.max() < 762
    assert cooling.fields.evaporated > 0
    assert (cooling.fields.wall.flow >= -1e-12).all()


def test_a_turning_roll_is_cooled_all_around():
    still, turning = (spray_cooling(resolution=0.5, roll_speed=rpm, study_arc=360).outputs for rpm in (0, 200))
    assert turning["temperature_sd"] < 0.5 * still["temperature_sd"]


def test_a_roll_that_the_spray_misses_stays_hot():
    cooling = spray_cooling(resolution=0.25, ring_radius=900, cone_angle=10)
    assert cooling.outputs["mean_temperature"] == pytest.approx(760)
    assert cooling.to_dict()["zones"]["dry"] == 1


def test_eq_13_gives_the_papers_table_6():
    assert [coefficient_of_eq_13(Setup(), t) for t in (387.3, 341.5)] == pytest.approx([3254.7, 4710.5], rel=2e-4)


def test_eq_13_turns_measured_temperatures_into_a_response():
    runs = pd.read_csv(EXAMPLE / "simulated-runs.csv")[::4]
    formula = "heat_transfer_coefficient(mean_temperature, 760, 300, 10, 7800, 460, 0.005458)"
    responses = {"mean_temperature": {}, "h": {"goal": "maximize", "formula": formula}}
    result = Study(runs, ["hole_diameter", "spray_angle", "axial_position"], responses).run()
    assert result.held_out("h")["measured"].tolist() == pytest.approx(
        runs["heat_transfer_coefficient"].tolist(), rel=1e-4
    )
    assert "h" not in Study(runs, ["hole_diameter", "spray_angle", "axial_position"], responses).suggest(1).sheet


def test_the_command_writes_the_field_and_agrees_with_the_examples_runs(command):
    done = command("cooling", "--set", "hole diameter=3", "--set", "spray_angle [deg]=6")
    record = json.loads(Path("results/cooling.json").read_text())
    shipped = pd.read_csv(EXAMPLE / "simulated-runs.csv").query(
        "hole_diameter == 3 & spray_angle == 6 & axial_position == 60"
    )
    assert done.status == 0
    assert record["mean_temperature"] == pytest.approx(shipped["mean_temperature"].item(), abs=0.1)
    assert sum(record["histogram"]["shares"]) == pytest.approx(1)
    mesh = meshio.read("results/cooling.vtu")
    fields, (cells,) = mesh.point_data, mesh.cells
    assert np.average(fields["temperature"], weights=fields["study_area"]) == pytest.approx(
        record["mean_temperature"], abs=1
    )
    corner = mesh.points[cells.data[:, [1, 3, 4]]] - mesh.points[cells.data[:, :1]]
    assert (np.linalg.det(corner) > 0).all()


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ({"hole_diametre": 2}, "hole_diameter"),
        ({"hole_diameter": 0.002}, "0.3 to 10 mm"),
        ({"supply_pressure [bar]": 4}, "in MPa"),
        ({"nozzles": 2.5}, "whole"),
        ({"study_end": 200}, "side is only"),
        ({"bore_radius": 40}, "below small_radius"),
        ({"duration": "long"}, "number"),
    ],
)
def test_bad_inputs_are_explained(inputs, words):
    with pytest.raises(SetpointError, match=words):
        spray_cooling(**inputs)


def test_the_inputs_are_the_keywords_of_the_call():
    parameters = inspect.signature(spray_cooling).parameters
    assert list(parameters) == list(INPUTS)
    assert parameters["hole_diameter"].default == 2.5


def test_the_result_has_what_every_result_has():
    cooling = spray_cooling(resolution=0.25)
    assert [note.code for note in cooling.warnings] == ["simulator-not-validated"]
    assert len(cooling.figures()) == 8
    assert cooling.figures()["temperature over time"].data[0].y[0] == 760
    assert str(cooling).splitlines()[2].split()[0] == "mean_temperature"
    assert "<td>mean_temperature</td>" in cooling._repr_html_()


def test_the_manual_lists_every_input():
    manual = (Path(__file__).parents[2] / "docs" / "spray-cooling.md").read_text(encoding="utf-8")
    assert [name for name in INPUTS if f"`{name}`" not in manual] == []


def test_a_result_can_come_back_from_another_process():
    cooling = spray_cooling(resolution=0.5)
    assert pickle.loads(pickle.dumps(cooling)).to_dict() == cooling.to_dict()
