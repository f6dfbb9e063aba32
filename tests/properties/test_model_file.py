"""A model file gives back what was saved, or is refused."""

import io
import json
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from setpoint import load_model
from setpoint._support.store.container import pack, unpack
from setpoint.errors import ModelFileError, SetpointError


@pytest.fixture(scope="module")
def saved(model, example, tmp_path_factory):
    runs, content = pd.read_csv(example / "runs.csv").head(3), model.to_bytes()
    return content, runs, opened(content, tmp_path_factory.mktemp("saved")).predict(runs)


@pytest.fixture(scope="module")
def model(ultrasonic):
    return ultrasonic.model


def opened(content, folder):
    (folder / "model.setpoint").write_bytes(content)
    return load_model(folder / "model.setpoint")


def rewritten(content, name, change):
    """With valid checksums, as an editor would leave it."""
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer := io.BytesIO(), "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return buffer.getvalue()


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


KINDS = arrays.floating_dtypes() | arrays.integer_dtypes() | arrays.boolean_dtypes()
ARRAYS = arrays.arrays(KINDS, arrays.array_shapes(min_dims=0, min_side=0, max_side=3))


@given(ARRAYS.map(np.transpose) | ARRAYS, st.lists(st.text() | st.integers() | st.floats(-1e308, 1e308), max_size=4))
def test_arrays_and_values_come_back_bit_for_bit(tmp_path, array, values):
    (tmp_path / "m").write_bytes(pack([array, values]))
    found, others = unpack(tmp_path / "m")
    assert (found.dtype, found.shape, found.tobytes()) == (array.dtype, array.shape, array.tobytes())
    assert repr(others) == repr(values)


@settings(max_examples=25)
@given(st.data())
def test_a_saved_model_predicts_the_same(tmp_path, model, saved, data):
    setting = {axis.name: data.draw(st.floats(axis.ends[0] / 2, axis.ends[1] * 2)) for axis in model.space.axes}
    loaded = opened(saved[0], tmp_path)
    assert loaded.predict_one(setting) == model.predict_one(setting)
    assert loaded.to_bytes() == saved[0]


@given(st.data(), st.binary(max_size=4), st.sampled_from([0, 1, 4, 100, 10**9]))
def test_a_cut_or_spliced_file_predicts_the_same_or_is_refused(tmp_path, saved, data, inserted, removed):
    content, runs, expected = saved
    start = data.draw(st.integers(0, len(content)) | st.integers(len(content) - 2000, len(content)))
    with suppress(ModelFileError):
        model = opened(content[:start] + inserted + content[start + removed :], tmp_path)
        pd.testing.assert_frame_equal(model.predict(runs), expected, check_exact=True)


@given(st.integers(0, 127), st.sampled_from(list(b"\0\n\t ()[]{}'\",:-9L\\\xff")))
def test_an_altered_array_header_raises_only_our_errors(tmp_path, position, byte):
    content = rewritten(pack(np.arange(3.0)), "0.npy", lambda old: old[:position] + bytes([byte]) + old[position + 1 :])
    (tmp_path / "m").write_bytes(content)
    with suppress(ModelFileError):
        assert unpack(tmp_path / "m").tobytes() == np.arange(3.0).tobytes()


@settings(max_examples=80)
@given(st.data(), st.sampled_from([None, True, -1, 0, 7, 10**400, -0.5, float("nan"), "", "x", [], [[]], [0], {}]))
def test_an_altered_record_raises_only_our_errors(tmp_path, saved, data, value):
    def change(index):
        found = list(places(state := json.loads(index)))
        holder, key = found[data.draw(st.integers(0, len(found) - 1))]
        holder[key] = value
        return json.dumps(state)

    with suppress(SetpointError), np.errstate(all="ignore"):
        opened(rewritten(saved[0], "model.json", change), tmp_path).predict(saved[1])
