"""Steps, bounds and mixtures against exact fractions, and study files against Python's own TOML reader."""

import tomllib
from fractions import Fraction

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from setpoint._support.names import plain
from setpoint.data.tables.reading import read_table
from setpoint.data.tables.writing import csv_text
from setpoint.spec import Factor, Mixture, Pipeline, Range, Response
from setpoint.spec.declared import Spec
from setpoint.spec.defaults import complete_axis
from setpoint.spec.file import parse_spec, spec_text
from setpoint.spec.methods import Materials, Optimiser
from setpoint.spec.space import Space

NO_RUNS = np.array([])
VALUES = st.lists(st.floats(-1e7, 1e7) | st.floats(-10, 10), min_size=1, max_size=6).map(np.array)


def decimals(lowest, highest):
    return st.builds(lambda n, k: Fraction(n, 10**k), st.integers(lowest, highest), st.integers(0, 6))


@st.composite
def ranges(draw):
    """The high end need not be on a step."""
    low, step = draw(decimals(-(10**5), 10**5)), draw(decimals(1, 999))
    return low, low + step * Fraction(draw(st.integers(10, 10_000)), 10), step


def axis_of(low, high, step=None, name="a"):
    return complete_axis(name, "", Factor(float(low), float(high), step and float(step)), NO_RUNS)


@given(ranges(), VALUES, st.floats(0, 1))
def test_snapping_gives_the_nearest_step_within_the_bounds(stated, values, share):
    low, high, step = stated
    axis, last = axis_of(*stated), (high - low) // step
    values = np.append(values, float(low + share * (high - low)))
    assert axis.size == last + 1
    for value, snapped in zip(values.tolist(), axis.snap(values).tolist(), strict=True):
        position = (Fraction(plain(snapped)) - low) / step
        assert position.denominator == 1 and 0 <= position <= last
        assert abs(position - min(max((Fraction(value) - low) / step, 0), last)) <= 0.5001


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=6, unique=True), VALUES)
def test_snapping_gives_the_nearest_level(levels, values):
    axis = complete_axis("a", "", Factor(levels=tuple(levels)), NO_RUNS)
    for value, snapped in zip(values, axis.snap(values), strict=True):
        assert snapped in levels
        assert abs(snapped - value) <= min(abs(level - value) for level in levels) + 1e-8


@given(ranges(), ranges(), st.lists(decimals(-9999, 9999), min_size=1, max_size=6), VALUES)
def test_snapped_settings_stay_put_and_read_back_as_feasible(tmp_path, stepped, free, tested, values):
    assumed = complete_axis("c", "", Factor(), np.array(tested, dtype=float))
    space = Space((axis_of(*stepped), axis_of(*free[:2], name="b"), assumed))
    chosen = space.snap(np.vstack([np.tile(values[:, None], 3), [np.mean(axis.ends) for axis in space.axes]]))
    assert np.array_equal(space.snap(chosen), chosen)
    assert (chosen.min(axis=0) >= [float(stepped[0]), float(free[0]), float(min(tested))]).all()
    assert (chosen.max(axis=0) <= [float(stepped[1]), float(free[1]), float(max(tested))]).all()
    (tmp_path / "next.csv").write_text(csv_text(pd.DataFrame(chosen, columns=space.names)))
    table = read_table(tmp_path / "next.csv")
    assert space.feasible(np.column_stack([table.numbers(name) for name in space.names])).all()


@given(st.data(), decimals(1, 25), st.lists(st.tuples(st.integers(0, 20), st.integers(1, 60)), min_size=2, max_size=6))
def test_a_mixture_that_can_add_up_does(data, step, parts):
    axes = tuple(axis_of(low * step, (low + room) * step, step, f"x{j}") for j, (low, room) in enumerate(parts))
    total = step * data.draw(st.integers(max(sum(low for low, _ in parts), 1), sum(map(sum, parts))))
    space = Space(axes, mixture=Mixture(tuple(axis.name for axis in axes), float(total)))
    chosen = space.snap(np.array([[data.draw(st.floats(0, 2 * axis.high)) for axis in axes]]))
    assert sum(Fraction(plain(value)) for value in chosen[0].tolist()) == total
    assert space.feasible(chosen).all()
    assert np.array_equal(space.snap(chosen), chosen)


@given(
    decimals(1, 99),
    decimals(1, 99),
    st.integers(1, 8),
    st.integers(1, 8),
    st.sampled_from(["<", "<=", ">", ">=", "==", "!="]),
)
def test_feasibility_on_the_edge_of_a_constraint_is_that_of_exact_arithmetic(a, b, i, j, sign):
    rule = f"a * b {sign} {float(i * a * j * b)}"
    space = Space((axis_of(a, 8 * a, a), axis_of(b, 8 * b, b, "b")), constraints=(rule,))
    expected = [eval(f"{m * n} {sign} {i * j}") for m in range(1, 9) for n in range(1, 9)]
    assert space.feasible(space.grid(0, 64)).tolist() == expected


TEXT = st.text(max_size=8) | st.text("\"'\\\n\r\t\x1b\x7f#=.[] a", max_size=5)
PATHS = TEXT.filter(lambda text: not set(text) & set("\t\n\r\b\f\x1b"))  # those are refused as mistyped backslashes
NAMES = TEXT | st.sampled_from(["data", "model", "factors", "parameters", "search", "total", "Ra [µm]"])
NUMBERS = st.floats(-1e100, 1e100) | st.integers(-1000, 1000).map(float)
FACTORS = (
    st.builds(
        Factor, st.floats(-1e100, 0), st.floats(0, 1e100), st.none() | st.floats(1e-9, 10), current=st.none() | NUMBERS
    )
    | st.builds(
        Factor,
        levels=st.one_of(st.lists(kind, min_size=1, max_size=3, unique=True) for kind in (NUMBERS, TEXT)).map(tuple),
    )
    | st.builds(Factor, given=NUMBERS | TEXT)
    | st.builds(Factor, noise=st.booleans())
)
RESPONSES = st.builds(
    Response, st.sampled_from([None, "maximize"]), at_least=st.none() | NUMBERS, formula=st.none() | TEXT
)
SETTINGS = st.booleans() | st.integers(-9, 9) | NUMBERS | TEXT | st.tuples(st.integers(1, 9))
SEARCHES = st.tuples(SETTINGS) | st.builds(Range, st.sampled_from([0, 1.0]), st.sampled_from([2, 3.0]))
PIPELINES = st.builds(Pipeline, TEXT, st.dictionaries(NAMES, SETTINGS, max_size=2)) | st.builds(
    Pipeline, tuner=st.just("grid"), search=st.dictionaries(NAMES, SEARCHES, max_size=2)
)


@st.composite
def specs(draw):
    names = draw(st.lists(NAMES, max_size=6, unique=True))
    return Spec(
        data=draw(st.none() | PATHS),
        time=draw(st.sampled_from([None, False]) | TEXT),
        constraints=tuple(draw(st.lists(TEXT, max_size=2))),
        mixture=Mixture(tuple(names[:2]), 100.0) if len(names) > 1 else draw(st.sampled_from([None, False])),
        optimiser=draw(st.none() | st.builds(Optimiser, TEXT)),
        materials=draw(st.none() | st.builds(Materials, PATHS, st.tuples(TEXT))),
        factors={name: draw(FACTORS) for name in names[::3]},
        responses={name: draw(RESPONSES) for name in names[1::3]},
        derived={name: draw(TEXT) for name in names[2::3]},
        pipelines=draw(st.dictionaries(NAMES, PIPELINES, max_size=2)),
    )


@settings(max_examples=80)
@given(specs(), TEXT)
def test_a_written_study_file_reads_back_the_same(spec, comment):
    text = spec_text(spec, dict.fromkeys(["", *spec.factors], comment))
    found = parse_spec(text.encode(), "study.toml")
    assert found == spec
    assert repr(found.pipelines) == repr(spec.pipelines)  # to a library, 1 is not 1.0
    assert list(tomllib.loads(text)["factors"]) == list(spec.factors)
