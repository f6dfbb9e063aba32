import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.stats import qmc

from setpoint import Study
from setpoint.design.discrepancy import discrepancy, rearranged
from setpoint.design.planning import KINDS
from setpoint.errors import DesignError, InfeasibleError

MIXTURE = {"factors": ["x0", "x1", "x2"], "total": 100}


def ranges(size):
    return {f"x{i}": {"low": 0, "high": 100, "step": 1} for i in range(size)}


def plan(factors, kind=None, runs=None, study=None, **options):
    return Study(None, factors, ["y"], **(study or {})).design(kind, runs, **options)


def coded(design):
    return design.sheet.filter(regex="^x").to_numpy() / 50 - 1


def quadratic(x):
    return np.column_stack([np.ones(len(x)), x, x**2, *(a * b for a, b in itertools.combinations(x.T, 2))])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("blocks", [1, 2, 3])
def test_every_kind_is_on_the_steps_seeded_and_in_the_blocks_asked_for(kind, blocks):
    factors = {"a": {"low": 0.1, "high": 1.3, "step": 0.1}, "b": {"levels": [2.5, 2.8, 3.3, 4, 9]}}
    factors |= {"c": {"low": -5, "high": 7}, "d": {"low": 300, "high": 1000, "step": 25}, "e": {"given": 0.35}}
    runs = 9 if kind == "uniform" else None
    sheet, again = (plan(factors, kind, runs, blocks=blocks, seed=3).sheet for _ in range(2))
    pd.testing.assert_frame_equal(sheet, again)
    assert list(sheet.columns) == ["run", "block", *factors, "y", "status"]
    assert sheet["run"].tolist() == list(range(1, len(sheet) + 1))
    assert sheet["block"].is_monotonic_increasing
    assert set(sheet["block"]) == set(range(1, blocks + 1))
    assert set(sheet["a"]) <= {i / 10 for i in range(1, 14)}
    assert set(sheet["b"]) <= {2.5, 2.8, 3.3, 4, 9}
    assert sheet["c"].between(-5, 7).all()
    assert set(sheet["d"]) <= set(range(300, 1001, 25))
    assert (set(sheet["e"]), set(sheet["status"]), sheet["y"].count()) == ({0.35}, {"pending"}, 0)


def test_the_order_is_random():
    first, second = (coded(plan(ranges(4), "factorial", seed=seed)) for seed in (0, 1))
    assert first.tolist() != second.tolist()
    assert sorted(first.tolist()) == sorted(second.tolist())


def test_the_laser_papers_box_behnken_design(example):
    levels = {"power": [3000, 3300, 3600], "speed": [2.5, 2.8, 3.3], "induction": [16, 28, 40], "frequency": [10, 15]}
    sheet = plan({name: {"levels": values} for name, values in levels.items()}, "box-behnken", 34).sheet
    printed = pd.read_csv(example.parent / "laser-hardening" / "runs.csv").iloc[:15, 2:5].to_numpy().tolist()
    for _, half in sheet.groupby("frequency"):
        assert sorted(half[list(levels)[:3]].to_numpy().tolist()) == sorted(printed + [[3300, 2.8, 28]] * 2)


def test_a_central_composite_is_rotatable_inside_the_bounds():
    x = coded(plan({name: {"low": 0, "high": 100} for name in ranges(3)}, "central-composite", 20))
    assert (len(x), np.abs(x).max(), (x == 0).all(axis=1).sum()) == (20, 1, 6)
    assert np.sum(x[:, 0] ** 4) == pytest.approx(3 * np.sum(x[:, 0] ** 2 * x[:, 1] ** 2), rel=0.01)


@pytest.mark.parametrize(
    ("size", "wanted", "runs"),
    [(7, 3, 8), (4, 4, 8), (5, 5, 16), (8, 4, 16), (6, 6, 32), (9, 4, 32), (16, 4, 32), (8, 5, 64), (11, 5, 128)],
)
def test_the_matrix_has_the_resolution_asked_for_in_the_fewest_runs(size, wanted, runs):
    x = coded(plan(ranges(size), "fractional", resolution=wanted))
    assert len(x) == runs
    for length in range(1, wanted):
        assert all(x[:, js].prod(axis=1).sum() == 0 for js in itertools.combinations(range(size), length))


@pytest.mark.parametrize(("size", "runs", "words"), [(7, 32, 1), (8, 32, 3), (9, 32, 6), (10, 64, 2), (12, 64, 6)])
def test_fractions_have_the_fewest_words_of_length_four_known(size, runs, words):
    x = coded(plan(ranges(size), "fractional", runs))
    assert sum(x[:, js].prod(axis=1).sum() != 0 for js in itertools.combinations(range(size), 4)) == words


def test_aliases_are_reported():
    third = plan(ranges(3), "fractional", 4).evaluation
    assert (third.resolution, [name for name, _ in third.terms[0].aliases]) == (3, ["x1*x2"])
    assert ("x0*x1", "x2*x3") in plan(ranges(4), "fractional", 8).evaluation.chains
    assert {abs(weight) for _, weight in plan(ranges(9), "fractional", 12).evaluation.terms[0].aliases} == {0.33}


def test_definitive_screening_keeps_main_effects_clear():
    x = coded(plan(ranges(6), "definitive-screening"))
    assert len(x) == 13
    np.testing.assert_array_equal(x.T @ quadratic(x), np.eye(6, 28, 1) * 10)


@pytest.mark.parametrize(("kind", "size", "blocks"), [("factorial", 5, 4), ("box-behnken", 4, 3), ("fractional", 6, 2)])
def test_blocks_are_orthogonal_where_they_can_be(kind, size, blocks):
    design = plan(ranges(size), kind, blocks=blocks)
    means = pd.DataFrame(quadratic(coded(design))).groupby(design.sheet["block"]).mean()
    np.testing.assert_allclose(np.ptp(means, axis=0), 0, atol=1e-12)


def test_replicates_make_blocks_and_centre_points_are_shared_out():
    design = plan(ranges(3), "factorial", replicates=2, blocks=2, centre_points=4)
    first, second = (sorted(coded(design)[design.sheet["block"] == block].tolist()) for block in (1, 2))
    assert first == second
    assert first.count([0, 0, 0]) == 2


def test_a_latin_hypercube_has_one_run_in_each_slice():
    values = plan({name: {"low": 0, "high": 1} for name in "abc"}, "latin-hypercube", 10).sheet[list("abc")]
    assert (np.arange(10) == np.sort((values * 10).astype(int), axis=0).T).all()


def test_uniform_beats_the_ultrasonic_papers_design(example):
    paper = pd.read_csv(example / "runs.csv").iloc[:, 1:5]
    sheet = plan({name: {"levels": sorted(set(paper[name]))} for name in paper}, "uniform", 24).sheet[paper.columns]
    scores = [qmc.discrepancy((table.rank(method="dense") - 0.5) / 6) for table in (paper, sheet)]
    assert scores[0] == pytest.approx(0.014333, abs=1e-6)
    assert scores[1] <= 0.01355
    assert all(sheet[name].value_counts().tolist() == [4] * 6 for name in sheet)


def test_uniform_takes_mixed_level_counts():
    design = plan({"a": {"levels": [1, 2]}, "b": {"levels": list("xyz")}, "c": {"levels": [1, 5, 6, 9]}}, "uniform", 12)
    assert [set(design.sheet[name].value_counts()) for name in "abc"] == [{6}, {4}, {3}]
    ranks = design.sheet[list("abc")].rank(method="dense")
    assert design.evaluation.discrepancy == pytest.approx(qmc.discrepancy((ranks - 0.5) / [2, 3, 4]))


def test_uniform_comes_within_three_percent_of_the_best_known(data):
    known = pd.read_csv(data / "reference/uniform_design_cd2.csv").query("runs <= 30").sample(5, random_state=0)
    ratios = []
    for row in known.itertuples():
        column = (np.arange(row.runs) % row.levels + 0.5) / row.levels
        ratios.append(
            discrepancy(rearranged(np.tile(column[:, None], row.factors), np.random.default_rng(0))) / row.cd2_squared
        )
    assert np.mean(ratios) < 1.03


def test_optimal_designs_reach_known_optima():
    screening = coded(plan(ranges(7), "optimal", 8, terms="linear"))
    np.testing.assert_array_equal(screening.T @ screening, 8 * np.eye(7))
    assert sorted(coded(plan(ranges(1), "optimal", 9, criterion="D"))[:, 0]) == [-1] * 3 + [0] * 3 + [1] * 3
    assert sorted(coded(plan(ranges(1), "optimal", 8, criterion="I"))[:, 0]) == [-1] * 2 + [0] * 4 + [1] * 2
    lattice = plan(ranges(3), "optimal", 6, {"mixture": MIXTURE}, criterion="D").sheet.filter(regex="^x")
    assert sorted(map(sorted, lattice.to_numpy().tolist())) == [[0, 0, 100]] * 3 + [[0, 50, 50]] * 3


def test_each_criterion_wins_by_its_own_measure():
    d, i = (plan(ranges(3), "optimal", 16, criterion=criterion).evaluation for criterion in "DI")
    assert d.d_efficiency > i.d_efficiency
    assert i.mean_variance < d.mean_variance


@pytest.mark.parametrize("kind", ["optimal", "uniform", "latin-hypercube", None])
def test_constraints_mixtures_and_categories_hold(kind):
    factors = ranges(3) | {"x2": {"low": 5, "high": 40, "step": 5}, "gas": {"levels": ["Ar", "He"]}}
    rules = {"mixture": MIXTURE, "constraints": ["x0 >= 1.5 * x2", 'gas == "Ar" or x1 <= 50']}
    design = plan(factors, kind, 16, rules, centre_points=2)
    sheet = design.sheet
    assert len(sheet) == len(sheet.query("x0 + x1 + x2 == 100 and x0 >= 1.5 * x2 and (gas == 'Ar' or x1 <= 50)")) == 16
    assert set(sheet["x2"]) <= set(range(5, 41, 5))
    assert design.evaluation.lost == {}


def test_power_and_efficiency_match_closed_forms():
    found = plan(ranges(3), "factorial", 16).evaluation
    assert (found.d_efficiency, found.g_efficiency, found.residual_df) == (pytest.approx(100), pytest.approx(100), 9)
    assert found.terms[0].power[0] == pytest.approx(stats.ncf.sf(stats.f.isf(0.05, 1, 9), 1, 9, 16 / 4))
    balanced = plan({"a": {"levels": list("xyz")}, "b": {"levels": list("pqrs")}}, "factorial").evaluation
    assert balanced.d_efficiency == pytest.approx(100)


@pytest.mark.parametrize(
    ("size", "runs", "kind"),
    [
        (2, None, "central-composite"),
        (3, 15, "box-behnken"),
        (3, 11, "optimal"),
        (8, None, "definitive-screening"),
        (2, 20, "uniform"),
    ],
)
def test_a_kind_is_chosen_with_its_reason(size, runs, kind):
    design = plan(ranges(size), None, runs)
    assert design.kind == kind
    assert len(design.sheet) == (runs or len(design.sheet))
    assert "Chosen because" in str(design)


@pytest.mark.parametrize(
    ("size", "kind", "options", "fewest"),
    [
        (3, "box-behnken", {}, 13),
        (3, "central-composite", {"centre_points": 3}, 17),
        (5, "factorial", {}, 32),
        (6, "fractional", {"resolution": 5}, 32),
        (11, "fractional", {}, 12),
        (6, "definitive-screening", {}, 13),
        (4, "optimal", {"blocks": 2}, 16),
        (9, None, {}, 10),
    ],
)
def test_too_few_runs_names_the_smallest_number_that_works(size, kind, options, fewest):
    for runs in (8, fewest - 1):
        with pytest.raises(DesignError, match=f"runs={fewest}"):
            plan(ranges(size), kind, runs, **options)
    assert len(plan(ranges(size), kind, fewest, **options).sheet) == fewest


@pytest.mark.parametrize(
    ("kind", "study", "options", "message"),
    [
        ("box-benken", {}, {}, 'Did you mean "box-behnken"'),
        ("box-behnken", {"constraints": ["x0 + x1 <= 150"]}, {}, "1 run of .* would break .* kind='optimal'"),
        ("factorial", {"mixture": MIXTURE}, {}, "kind='optimal' or 'uniform'"),
        ("factorial", {}, {"blocks": 5}, "blocks=4"),
        ("factorial", {}, {"resolution": 4}, "is for"),
        ("box-behnken", {}, {"centre_points": 0}, "centre_points=1"),
        (None, {}, {"replicates": 0}, "must lie from 1"),
        (None, {"constraints": ["x0 - x1 >= 150"]}, {}, "closest is x0 = 100, x1 = 0.*misses by 50"),
        (None, {"mixture": MIXTURE | {"total": 320}}, {}, "misses by 20"),
    ],
)
def test_an_impossible_request_names_the_change(kind, study, options, message):
    with pytest.raises((DesignError, InfeasibleError), match=message):
        plan(ranges(3), kind, None, study, **options)


@pytest.mark.parametrize("kind", ["optimal", "uniform"])
def test_added_runs_follow_the_old_ones_as_a_new_block(kind):
    old = pd.DataFrame(itertools.product([0, 100], repeat=3), columns=list(ranges(3))).assign(y=range(8), note="=x")
    design = Study(old, ranges(3), ["y"]).design(kind, 7, augment=True)
    pd.testing.assert_frame_equal(design.sheet[:8][old.columns], old, check_dtype=False)
    assert design.sheet[["run", "block", "status"]].iloc[[7, 8]].to_numpy().tolist() == [
        [8, 1, "done"],
        [9, 2, "pending"],
    ]
    assert np.linalg.matrix_rank(quadratic(coded(design))) == 10


def test_an_optimal_design_is_built_around_its_blocks():
    design = plan(ranges(3), "optimal", 12, {"constraints": ["x0 + x1 <= 150"]}, blocks=3)
    assert max(term.vif for term in design.evaluation.terms) < 10


def test_an_error_names_the_flag_for_the_command_and_keeps_its_value():
    with pytest.raises(DesignError) as raised:
        plan(ranges(5), "factorial", 8)
    assert raised.value.spelled("command").endswith("Ask for --runs 32, or use --kind optimal.")
    assert [(option.name, option.value) for option in raised.value.options] == [("runs", 32), ("kind", "optimal")]


def test_a_reason_names_its_option_as_each_front_end_does():
    design = plan(ranges(4), resolution=4)
    assert "Chosen because resolution belongs" in design.text()
    assert "Chosen because --resolution belongs" in design.text("command")


def test_a_design_as_json_has_the_new_runs_of_its_sheet():
    old = pd.DataFrame(itertools.product([0, 100], repeat=2), columns=["x0", "x1"]).assign(y=range(4))
    design = Study(old, ranges(2), ["y"]).design("optimal", 5, augment=True)
    record = json.loads(json.dumps(design.to_dict(), allow_nan=False))
    assert record["kind"] == "optimal"
    assert [run["run"] for run in record["runs"]] == [5, 6, 7, 8, 9]
    assert {run["block"] for run in record["runs"]} == {2}
    assert [run["settings"] for run in record["runs"]] == design.runs[["x0", "x1"]].to_dict("records")
    assert record["evaluation"]["d_efficiency"] == design.evaluation.d_efficiency


def test_what_a_design_cannot_do_is_a_warning_with_a_code():
    design = plan(ranges(7) | {"air": {"noise": True}}, "fractional", 8)
    codes = [warning.code for warning in design.warnings]
    assert codes == ["aliased-interactions", "saturated-design", "record-noise-factors"]
    assert design.to_dict()["evaluation"]["terms"][0]["power"] == [None, None]


def test_the_report_lists_and_draws_the_runs():
    design = plan(ranges(2) | {"gas": {"levels": ["<Ar>", "He"]}}, "factorial")
    page = design.report()
    assert "8 runs: full factorial" in page
    assert page.count("<td>&lt;Ar&gt;</td>") == 4
    assert list(design.figures()) == ["runs by x0 and x1", "runs by x0 and gas", "runs by x1 and gas"]


def test_a_notebook_shows_the_evaluation_and_the_sheet():
    shown = plan(ranges(2), "factorial")._repr_html_()
    assert "D-efficiency" in shown
    assert shown.count("<td>pending</td>") == 4
