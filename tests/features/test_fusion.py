import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale

from setpoint import SetpointError
from setpoint.features import MaterialFusion
from setpoint.features.components import Components

GRADES = pd.DataFrame(
    {"No.": [1, 2, 3, 4], "grade": ["DC04", "CR-210", "CR-210-B", "DP600"], "C": [0.02, 0.04, 0.06, 0.12]}
).assign(strength=[290, 340, 330, 600], supplier="any")
PATTERN = "{grade}-{thickness}-{coating}"


def test_a_pattern_splits_designations_as_people_type_them():
    welds = pd.DataFrame(
        {"amps": [7, 8, 9, 6], "top": ["DC04-0.8-GI", "cr-210 - 1,2 - gi", "CR-210-B-1-ZM", "DP600-1.5"]}
    )
    found = MaterialFusion(GRADES, ["top"], pattern=PATTERN).fit_transform(welds)
    assert found.to_dict("list") == {
        "amps": [7, 8, 9, 6],
        "top thickness": [0.8, 1.2, 1, 1.5],
        "top coating = gi": [1, 1, 0, 0],
        "top coating = none": [0, 0, 0, 1],
        "top coating = zm": [0, 0, 1, 0],
        "top C": [0.02, 0.04, 0.06, 0.12],
        "top strength": [290, 340, 330, 600],
    }


def test_a_grade_without_trials_is_predicted_from_its_properties():
    runs = pd.DataFrame({"heat": [1, 2, 1, 2, 3, 1], "steel": ["DC04", "DC04", "CR-210", "DP600", "DP600", "DP600"]})
    hardness = runs["heat"] + 100 * runs["steel"].map(GRADES.set_index("grade")["C"])
    pipeline = clone(make_pipeline(MaterialFusion(GRADES, ["steel"], properties=["c"]), LinearRegression()))
    new = pd.DataFrame({"heat": [2], "steel": ["CR-210-B"]})
    assert pipeline.fit(runs, hardness).predict(new) == pytest.approx([8])


def test_a_missing_sheet_is_filled_and_marked():
    found = MaterialFusion(GRADES, ["third"]).fit_transform(pd.DataFrame({"n": 1, "third": ["DC04", None, "DP600"]}))
    assert found["third strength"].tolist() == [290, 445, 600]
    assert found.filter(like="is empty").to_numpy().tolist() == [[0], [1], [0]]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("DP60-1.0-GI", 'row 2, column "top": The grade "DP60" in "DP60-1.0-GI" is not in .*Did you mean "DP600"'),
        ("DP600", 'row 2.*"DP600" does not fit the pattern'),
    ],
)
def test_an_unknown_grade_is_named_with_its_cell(cell, message):
    with pytest.raises(SetpointError, match=message):
        MaterialFusion(GRADES, ["top"], pattern=PATTERN).fit(pd.DataFrame({"top": ["DC04-1-GI", cell]}))


def test_one_grade_with_two_sets_of_properties_is_refused():
    twice = pd.concat([GRADES, GRADES[:1].assign(grade="dc04", C=0.03)])
    with pytest.raises(SetpointError, match="rows 1 and 5 give"):
        MaterialFusion(twice, ["top"]).fit(pd.DataFrame({"top": ["DC04"]}))


def test_components_equal_scikit_learns_and_follow_both_rules():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(50, 3)) @ rng.normal(size=(3, 8)) + rng.normal(0, 0.8, (50, 8))
    reference, found = PCA().fit(scale(x)), Components.learn(x)
    enough = int(np.searchsorted(reference.explained_variance_ratio_.cumsum(), 0.9)) + 1
    assert found(x).shape[1] == enough > (found.eigenvalues > 1).sum()
    np.testing.assert_allclose(np.abs(found(x)), np.abs(reference.transform(scale(x))[:, :enough]), atol=1e-9)
    assert Components.learn(x, variance=0.1)(x).shape[1] == (found.eigenvalues > 1).sum() > 1


def test_pca_replaces_the_properties_and_keeps_the_thickness():
    welds = pd.DataFrame({"top": ["DC04-0.8", "CR-210-1.2", "DP600-1.0"]})
    fusion = MaterialFusion(GRADES, ["top"], pca=True, pattern="{grade}-{thickness}")
    assert (
        list(fusion.fit_transform(welds)) == list(fusion.get_feature_names_out()) == ["top thickness", "material PC1"]
    )
