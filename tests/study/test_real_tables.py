import pytest

from setpoint import Study


def test_spot_welds_want_a_long_weld(data):
    factors = {"pressure": {}, "welding time": {}, "angle": {}, "thickness a": {"given": 0.63}}
    result = Study(data / "tables/rsw_aisi1010.csv", factors, {"pulltest": "maximize"}).run()
    assert result.responses.loc["pulltest", "verdict"] == "good"
    assert result.recommendation.settings["welding time"] >= 800
    assert result.recommendation.settings["angle"] in (0, 15)


def test_turning_is_fifteen_settings_averaged_over_noise(data):
    factors = {"Vc": {"step": 10}, "f": {}, "d": {"step": 0.1}} | {
        name: {"noise": True} for name in ("Diameter", "VB", "P")
    }
    result = Study(data / "tables/turning_12l14_ccd_noise.csv", factors, {"Ra": "minimize"}).run()
    assert result.responses.loc["Ra", ["rows", "settings"]].tolist() == [2448, 15]
    assert list(result.recommendation.settings) == ["Vc", "f", "d"]
    assert result.recommendation.settings["f"] < 0.1
    assert 0 < result.recommendation.predictions["Ra"].low < 1.2


def test_weld_metal_with_empty_cells(data):
    path, goals = data / "tables/weld_metal_map.csv", {"yield_MPa": "maximize", "elongation_pct": {"at_least": 22}}
    result = Study(path, responses=goals, ignore=["uts_MPa", "reduction_area_pct"]).run()
    assert result.responses["verdict"].tolist() == ["good", "good"]
    assert result.responses["rows"].tolist() == [780, 692]
    assert None not in result.recommendation.settings.values()
    assert result.recommendation.limit_chance >= 0.8
    assert result.recommendation.predictions["yield_MPa"].mean > 600


def test_a_mixture_is_found_and_adds_up(data):
    result = Study(data / "tables/p3ht_conductivity.csv", responses={"conductivity": "maximize"}).run()
    for candidate in (result.recommendation, *result.alternatives):
        assert sum(candidate.settings.values()) == pytest.approx(100, abs=1e-9)
    assert result.recommendation.predictions["conductivity"].mean > 600
    assert result.recommendation.predictions["conductivity"].low > 0


def test_trebuchet(data):
    result = Study(data / "tables/trebuchet_bbd.csv", responses={"y": "maximize"}).run()
    assert result.responses.loc["y", "verdict"] == "good"
    assert result.recommendation.settings["x1"] >= 0.9
    assert result.recommendation.settings["x2"] == 1


def test_fatigue_as_saved_equals_its_clean_twin(data):
    saved = Study(data / "as-saved/fdm_pla_fatigue_unit_row.csv", responses={"fatigue lifetime": "maximize"}).run()
    clean = Study(data / "tables/fdm_pla_fatigue.csv", responses={"life_cycles": "maximize"}).run()
    assert list(saved.recommendation.settings.values()) == list(clean.recommendation.settings.values())
    assert saved.recommendation.settings["Stress Level [MPa]"] == 2.5
    assert saved.recommendation.predictions["fatigue lifetime"].low > 10_000


def test_friction_stir_hardness_is_not_trusted(data):
    result = Study(data / "tables/fsw_steel_hardness.csv", responses={"vickers hardness": "maximize"}).run()
    assert result.recommendation is None
