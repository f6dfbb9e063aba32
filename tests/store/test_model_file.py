import io
import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from setpoint import load_model, load_monitor
from setpoint._support.store import container
from setpoint.errors import ModelFileError

SAVED = Path(__file__).parent / "saved"


@pytest.fixture
def rewrite(ultrasonic, tmp_path):
    def rewrite(changes):
        with zipfile.ZipFile(io.BytesIO(ultrasonic.model.to_bytes())) as old:
            members = {name: old.read(name) for name in old.namelist()}
        with zipfile.ZipFile(tmp_path / "m", "w", zipfile.ZIP_DEFLATED) as new:
            for name, content in members.items():
                new.writestr(name, changes.get(name, bytes)(content))
        return tmp_path / "m"

    return rewrite


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def test_a_loaded_model_predicts_the_same_and_saves_the_same(ultrasonic, example, tmp_path):
    ultrasonic.model.save(tmp_path / "m")
    loaded = load_model(tmp_path / "m")
    pd.testing.assert_frame_equal(loaded.predict(example / "runs.csv"), ultrasonic.model.predict(example / "runs.csv"))
    assert loaded.to_bytes() == (tmp_path / "m").read_bytes()


@pytest.mark.parametrize("folder", sorted(SAVED.glob("format-*")), ids=lambda folder: folder.name)
def test_files_of_every_released_format_still_predict_what_they_did(folder):
    expected = pd.read_csv(folder / "predictions.csv")
    model = load_model(folder / "model.setpoint")
    found = model.predict(expected[[name for name in model.space.names if name in expected]])
    pd.testing.assert_frame_equal(found, expected, rtol=1e-6, check_dtype=False)


@pytest.mark.parametrize("path", sorted(SAVED.glob("format-*/monitor-*.setpoint")), ids=lambda path: path.stem)
def test_monitors_of_every_released_format_still_estimate_what_they_did(path):
    found = load_monitor(path).predict(SAVED / "cuts" / "cuts.csv").astype({"cuts_left": float})
    pd.testing.assert_frame_equal(
        found.iloc[:, :-1], pd.read_csv(path.with_suffix(".csv")), rtol=1e-6, check_dtype=False
    )


def test_the_current_format_has_a_saved_file():
    assert (SAVED / f"format-{container.FORMAT}" / "model.setpoint").exists()
    assert list(SAVED.glob(f"format-{container.FORMAT}/monitor-*.setpoint"))


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_a_truncated_file_is_refused(ultrasonic, tmp_path, share):
    whole = ultrasonic.model.to_bytes()
    (tmp_path / "m").write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(ModelFileError, match="cut short or damaged"):
        load_model(tmp_path / "m")


def test_a_newer_format_asks_for_an_upgrade(rewrite):
    with pytest.raises(ModelFileError, match=r"format 99.*Upgrade"):
        load_model(rewrite({"model.json": lambda old: json.dumps(json.loads(old) | {"format": 99})}))


@pytest.mark.parametrize(
    "changes",
    [
        {"0.npy": lambda _: npy(np.array([{"pickled": 1}]))},
        {"2.npy": lambda _: npy(np.zeros((7, 7)))},
        {"2.npy": lambda _: npy(np.zeros(1)).replace(b"(1,), }" + b" " * 12, b"(9999999999999,), }")},
        {"2.npy": lambda old: old.replace(b"}", b"(", 1)},
        {"2.npy": lambda old: old.replace(b"NUMPY\x01", b"NUMPY\x02")},
        {"model.json": lambda old: re.sub(rb'"widening": [\d.]+', b'"widening": NaN', old)},
        {"model.json": lambda _: "[" * 100_000},
        {"model.json": lambda _: '{"format": 1, "model": {"space": 5}}'},
        {"model.json": lambda old: old.replace(b'"widening": ', b'"widening": "x", "y": ')},
    ],
)
def test_altered_contents_are_refused(rewrite, changes):
    with pytest.raises(ModelFileError, match="damaged"):
        load_model(rewrite(changes))


def test_a_file_that_unpacks_too_large_is_refused_unread(rewrite, monkeypatch):
    monkeypatch.setattr(container, "LARGEST", 2_000_000)
    with pytest.raises(ModelFileError, match="limit is 2 MB"):
        load_model(rewrite({"0.npy": lambda _: bytes(5_000_000)}))


def test_flipped_bytes_never_escape_as_another_error(ultrasonic, tmp_path):
    whole, rng, refused = ultrasonic.model.to_bytes(), np.random.default_rng(0), 0
    for position in rng.integers(len(whole), size=100):
        (tmp_path / "m").write_bytes(whole[:position] + bytes([whole[position] ^ 0x55]) + whole[position + 1 :])
        try:
            assert load_model(tmp_path / "m").to_bytes() == whole
        except ModelFileError:
            refused += 1
    assert refused > 50


def test_each_response_is_tagged_with_its_kind(ultrasonic):
    with zipfile.ZipFile(io.BytesIO(ultrasonic.model.to_bytes())) as file:
        fitted = json.loads(file.read("model.json"))["model"]["fitted"]
    assert {state["kind"] for _, state in fitted} == {"number"}


def test_an_unknown_kind_of_response_asks_for_an_upgrade(rewrite):
    path = rewrite({"model.json": lambda old: old.replace(b'"kind": "number"', b'"kind": "colour"')})
    with pytest.raises(ModelFileError, match=r'kind "colour".*knows only "number"\. Upgrade'):
        load_model(path)
