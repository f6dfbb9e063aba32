import pytest

from setpoint.errors import SpecError
from setpoint.spec import Factor, Mixture, Pipeline, Response
from setpoint.spec.declared import Spec
from setpoint.spec.file import read_spec, spec_text


def read(tmp_path, text):
    (tmp_path / "study.toml").write_text(text, encoding="utf-8")
    return read_spec(tmp_path / "study.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("constraint = []", 'study.toml: unknown key "constraint". Did you mean "constraints"'),
        ("[factors]\na = { hgih = 1 }", 'factors.a: unknown key "hgih". Did you mean "high"'),
        ("[factors]\na = { low = 5, high = 1 }", "factors.a: low = 5 is above high = 1"),
        ("[factors]\na = { low = '5' }", 'factors.a.low: "5" is not valid. Write a number'),
        ("[factors]\na = { low = nan }", "factors.a.low"),
        pytest.param("folds = 0x" + "f" * 5000, "not valid TOML", id="a huge number"),
        ("[factors]\na = { step = 0 }", "must be above 0"),
        ("[factors]\na = { given = 1, low = 0 }", "do not go together"),
        ("[factors]\na = { levels = [1, 'x'] }", "mixes numbers and text"),
        ("[factors]\na = { levels = [true] }", "factors.a.levels"),
        ("[factors]\na = 5", r"Write a table, as in \{ low"),
        ("[responses]\ny = { goal = 'biggest' }", "'maximize', 'minimize' or 'target'"),
        ("[responses]\ny = { goal = 'target' }", "needs a value"),
        ("[responses]\ny = { at_least = 2, at_most = 1 }", "at_least = 2 is above at_most = 1"),
        ("[responses]\ny = { goal = 'maximize', worst = 2, best = 1 }", "worst = 2 is above best = 1"),
        ("[factors]\ny = {}\n[responses]\ny = {}", "two roles"),
        ("[factors]\na = {}\nconstraints = ['a > 1']", "above the first section"),
        ("mixture = { factors = ['a', 'b'] }", "mixture.total is missing"),
        ("data = runs.csv", "not valid TOML.*line 1"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("[factors]\n" + "".join(f"f{i} = {{}}\n" for i in range(201)), "limit is 200"),
        ("#" * 1_000_001, "larger than 1 MB"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_gets_one_message_with_its_place(tmp_path, text, message):
    with pytest.raises(SpecError, match=message):
        read(tmp_path, text)


def test_a_byte_order_mark_and_british_spelling_are_fine(tmp_path):
    assert read(tmp_path, "\ufeff[responses]\ny = { goal = 'Maximise' }").responses["y"].goal == "maximize"


def test_a_written_spec_reads_back(tmp_path):
    spec = Spec(
        data='odd "name".csv',
        constraints=('tool == "a"',),
        mixture=Mixture(("a", "b c"), 100.0),
        factors={"a": Factor(0.1, 0.3, 0.1), "b c": Factor(given=0.0), "tool\n]": Factor(levels=("a", "é\\"))},
        derived={"d": "a * 2"},
        responses={"y": Response("target", 0.0, weight=2.0), "z": Response()},
    )
    assert read(tmp_path, spec_text(spec, {"a": "two\nlines", "": "x\ny = 1"})) == spec


def test_a_pipelines_whole_floats_stay_floats(tmp_path):
    spec = Spec(pipelines={"p": Pipeline("random_forest", {"max_features": 1.0})})
    assert repr(read(tmp_path, spec_text(spec, {})).pipelines) == repr(spec.pipelines)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mixture = { factors = ['a', 'b'], totl = 1 }", 'mixture: unknown key "totl". Did you mean "total"'),
        ("optimiser = { method = 'nsga2', repeat = 2 }", 'optimiser: unknown key "repeat". Did you mean "repeats"'),
        ("[factors]\nMixture = { low = 'x' }", r'factors\.Mixture\.low: "x" is not valid'),
        ("[pipelines.p.search]\nC = { low = 1, hihg = 2 }", 'search.C: unknown key "hihg". Did you mean "high"'),
        ("[pipelines.p.search]\nC = { low = 1 }", r"pipelines\.p\.search\.C\.high is missing"),
        ("[pipelines.p.search]\nC = { low = 2, high = 1 }", r"pipelines\.p\.search\.C: low must be below high"),
        ("[pipelines.p.search]\nC = { low = 1, high = 1e200 }", "Write a smaller number"),
        ("[pipelines.p.search]\nC = 5", r'search\.C: "5" is not valid. Write a list'),
    ],
)
def test_a_mistake_in_a_nested_table_is_placed_by_its_keys(tmp_path, text, message):
    with pytest.raises(SpecError, match=message):
        read(tmp_path, text)


def test_a_percentage_may_have_a_decimal_comma():
    assert Response(at_most="4,5 %").at_most == 4.5
