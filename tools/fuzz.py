"""Fuzz one of our parsers: `python tools/fuzz.py TARGET SECONDS`, after `pip install atheris`.

A crash is any exception but a SetpointError, a warning from our code, 10 seconds on one input, or 3 GB of memory.
Corpora and crashing inputs are kept in setpoint-fuzz in the temporary folder. A file in place of SECONDS is replayed.
"""

import contextlib
import functools
import io
import json
import os
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from pathlib import Path

import atheris
import numpy as np
import pandas as pd

with atheris.instrument_imports(include=["setpoint"]):
    from setpoint._numerics.terms.parsing import parse_terms
    from setpoint._support.store.container import pack, unpack
    from setpoint.data.roles.guessing import infer_roles
    from setpoint.data.sheets.formats import sheet_bytes
    from setpoint.data.tables.frames import table_from_frame
    from setpoint.data.tables.reading import read_table
    from setpoint.data.tables.writing import csv_text
    from setpoint.errors import SetpointError
    from setpoint.fitting.model import load_model
    from setpoint.monitor.model import read_monitor
    from setpoint.signals.extraction import extract_features
    from setpoint.signals.recipe import Recipe
    from setpoint.signals.recordings.channels import recording_of
    from setpoint.signals.recordings.reading import read_recording
    from setpoint.simulation.placeholders import fill_placeholders, names_in
    from setpoint.spec.defaults import complete_axis
    from setpoint.spec.file import parse_spec, spec_text
    from setpoint.spec.formulas.formula import compile_formula
    from setpoint.spec.formulas.functions import FUNCTIONS
    from setpoint.spec.space import Space

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "src" / "setpoint" / "examples"
SAVED = sorted((ROOT / "tests" / "store" / "saved").glob("*/*.setpoint"))
FOLDER = Path(tempfile.gettempdir()) / "setpoint-fuzz"

VALUES = {"speed": 150.0, "feed [mm/r]": 0.12, "passes": 2, "gas": "argon"}
WORDS = [*FUNCTIONS, *VALUES, "1e308", "1e-320", "9" * 20, "nan", "inf", "1,286", "2024-03-01", "10:30:00", "Total"]
WORDS += ["\ufeff", "\u200b", "²", "٣", "−", "µ", "İ", "ſ", "\u2028", "\\ud800", "{{", "}}", " if ", " else ", "not "]
ODD = [None, True, -1, 0, 1, 7, 10**9, 10**400, 1e308, -0.5, float("nan"), "", "x", [], [[]], [0], {}, {"x": 1}]
ODD_ARRAYS = [np.ravel, np.transpose, np.negative, np.zeros_like, np.sum, np.float16, np.int8, np.bool_]
ODD_ARRAYS += [lambda a: a[:0], lambda a: a[1:], lambda a: a[None], lambda a: a + 10**9, lambda a: a * np.nan]


def text_of(data):
    return data.decode(errors="ignore")


def saved_as(name, content):
    (path := FOLDER / sys.argv[1] / name).write_bytes(content)
    return path


def examples(pattern):
    return [path.read_bytes() for path in sorted(EXAMPLES.glob(f"*/{pattern}"))]


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def use(table):
    csv_text(table.to_frame()), table.notes
    for column in table.columns:
        for read in (table.kind, table.labels, table.numbers, table.times):
            with contextlib.suppress(SetpointError):
                read(column)


def delimited(data):
    use(table := read_table(saved_as("runs.csv", data)))
    infer_roles(table, table.columns[-1:], [])


def cells(data):
    """Numerals and dates, one to a line, under a header."""
    name, *lines = text_of(data).split("\n")
    use(table_from_frame(pd.DataFrame({name: lines})))


@functools.cache
def workbook_parts():
    return unzipped(sheet_bytes(pd.read_csv(EXAMPLES / "laser-hardening" / "runs.csv").iloc[:3, :3], Path("a.xlsx")))


def workbook(data):
    """A whole archive, or the XML of its sheet, which a checksum would otherwise shield."""
    content = data if data.startswith(b"PK") else zipped(workbook_parts() | {"xl/worksheets/sheet1.xml": data})
    use(read_table(saved_as("runs.xlsx", content)))


def formulas(data):
    columns = {name: np.array([0.0, 1.0, -2.5, np.nan]) for name in VALUES}
    for condition in (False, True):
        with contextlib.suppress(SetpointError):
            compile_formula(text_of(data), columns, {"gas": ["argon", "helium"]}, condition=condition)(columns)


def terms(data):
    parse_terms(text_of(data), list(VALUES), [3])


def study(data):
    spec = parse_spec(data, "study.toml")
    assert repr(parse_spec(spec_text(spec, {}).encode(), "written.toml")) == repr(spec)
    axes = []
    for name, factor in spec.factors.items():
        named = factor.category or any(isinstance(level, str) for level in factor.levels or ())
        axes.append(complete_axis(name, "", factor, np.array([], dtype=object) if named else np.arange(3.0)))
    if axes and all(axis.levels or not axis.labels for axis in axes):
        space = Space(tuple(axes), spec.derived, spec.constraints)
        space.feasible(space.snap(np.ones((1, len(axes)))))


@functools.cache
def small_model():
    return pack({"weights": np.arange(3.0)})


def container(data):
    """A whole model file, or one of its members."""
    member = "0.npy" if data.startswith(b"\x93") else "model.json"
    unpack(saved_as("model", data if data.startswith(b"PK") else zipped(unzipped(small_model()) | {member: data})))


def records(data):
    """A stored model or monitor with one value replaced, at a place that the bytes spell out."""
    choices = atheris.FuzzedDataProvider(data)
    path = choices.PickValueInList(SAVED)
    holder, key = (state := [unpack(path)]), 0
    while isinstance(value := holder[key], dict | list) and value and choices.ConsumeIntInRange(0, 15):
        holder, key = value, choices.PickValueInList(list(value if isinstance(value, dict) else range(len(value))))
    is_array = isinstance(value, np.ndarray) and choices.ConsumeBool()
    with np.errstate(all="ignore"), contextlib.suppress(TypeError, OverflowError):
        holder[key] = (
            np.asarray(choices.PickValueInList(ODD_ARRAYS)(value)) if is_array else choices.PickValueInList(ODD)
        )
    members = {}

    def keep(array):
        np.save(buffer := io.BytesIO(), array)
        members[name := f"{len(members)}.npy"] = buffer.getvalue()
        return {"$array": name}

    members["model.json"] = json.dumps({"format": 2, "model": state[0]}, default=keep)
    (read_monitor if "monitor" in path.name else load_model)(saved_as("model", zipped(members)))


def recording(data):
    """Reading calls any failure corruption, so one that arose in our own code is raised again."""
    try:
        read_recording(saved_as("cut.txt", data))
    except SetpointError as error:
        cause = error.__context__
        if cause and Path(traceback.extract_tb(cause.__traceback__)[-1].filename).is_relative_to(ROOT / "src"):
            raise cause from None


def recipe(data):
    found = Recipe.from_text(text_of(data), "recipe")
    assert Recipe.from_text(found.text(), "written").names == found.names
    extract_features(recording_of(np.sin(np.arange(200.0)), ["Fx [N]"]), found)


def placeholders(data):
    names_in(text_of(data), "input", list(VALUES))
    fill_placeholders(text_of(data), VALUES)


def table_seeds():
    heads = [b"\n".join(content.split(b"\n")[:8]) for content in examples("*.csv")]
    return heads + [b"Title\n\n" + head.replace(b",", b";").replace(b".", b",") + b"\nTotal;1" for head in heads]


def formula_seeds():
    specs = [parse_spec(content, "example") for content in examples("*.toml")]
    shipped = [text for spec in specs for text in (*spec.constraints, *spec.derived.values())]
    return [*shipped, "2 if gas == 'argon' else -speed^2", "not 1 <= max(`feed [mm/r]`, pi) < 3 or passes != 2"]


def recording_seeds():
    samples = np.load(SAVED[0].parents[1] / "cuts" / "6.npy").ravel()[:12]
    rows = [f"{i / 100},{value:.2f}\n" for i, value in enumerate(samples)]
    plain = "Sampling rate [Hz]:,100\nTime,Fx\ns,N\n" + "".join(rows)
    stamped = "stamp,t,Fx\n" + "".join(f"2024-03-01 10:00:{i:02},{row}" for i, row in enumerate(rows))
    return [plain, stamped, plain.replace(",", ";").replace(".", ","), "dt = 2 ms\n" + "".join(rows).replace(",", " ")]


SEEDS = {
    delimited: table_seeds,
    cells: lambda: [
        "x [mm]\n1,286\n1.200,5\n(5)\n5-\n3 mm\n1e-3\n$4\n1 000",
        "share\n12%\n1.5%",
        "when\n2024-03-01T10:30:00+01:00\n1/2/24 3:04 pm\n3 Mar 2024\nMarch 3rd, 2024",
        "date\n45352\n45353",
        "date\n20240301\n20240302",
    ],
    workbook: lambda: [zipped(workbook_parts()), workbook_parts()["xl/worksheets/sheet1.xml"]],
    formulas: formula_seeds,
    terms: lambda: ["speed + feed + speed*feed^2 - 1", "A + B + A·B², `feed [mm/r]`:gas", "ABC**2"],
    study: lambda: examples("*.toml"),
    container: lambda: [small_model(), *unzipped(small_model()).values()],
    records: lambda: [np.random.default_rng(seed).bytes(40) for seed in range(200)],
    recording: recording_seeds,
    recipe: lambda: [Recipe(("Fx",), 100.0, trim, 1.0, "db3", 2, True, ("N",)).text() for trim in ("auto", "1%:.1s")],
    placeholders: lambda: [*examples("*.inp"), "{{speed}} {{ feed:8.3f}} {{passes * 2:03d}} {{gas:>9s}}"],
}


def fuzz(target, seconds, folder):
    """Carry on past exceptions, keeping one input for each place. A hang or runaway memory ends the run."""
    for i, seed in enumerate(SEEDS[target]()):
        (folder / "corpus" / f"seed-{i}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    words = saved_as(
        "words", "\n".join('"\\x' + word.encode().hex(" ").replace(" ", "\\x") + '"' for word in WORDS).encode()
    )
    places, executions, end = set(), 0, time.monotonic() + seconds

    def attempt(data):
        nonlocal executions
        executions += 1
        try:
            with contextlib.suppress(SetpointError):
                target(data)
        except Exception as error:
            ours = [
                frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(str(ROOT))
            ]
            if (place := f"{Path(ours[-1].filename).stem}-{ours[-1].lineno}-{type(error).__name__}") not in places:
                places.add(place)
                print(f"CRASH {saved_as(f'crash-{place}', data)}: {str(error)[:200]!r}", flush=True)
        if time.monotonic() > end:
            print(f"DONE {target.__name__}: {executions:,} executions, {len(places)} crashes", flush=True)
            os._exit(bool(places))

    limits = ["-timeout=10", "-rss_limit_mb=3000", "-max_len=8192", f"-artifact_prefix={folder}/", f"-dict={words}"]
    atheris.Setup([sys.argv[0], *limits, str(folder / "corpus")], attempt)
    atheris.Fuzz()


def main():
    targets = {target.__name__: target for target in SEEDS}
    if len(sys.argv) != 3 or sys.argv[1] not in targets:
        sys.exit(f"{__doc__}\nTargets: {', '.join(targets)}")
    _, name, amount = sys.argv
    (FOLDER / name / "corpus").mkdir(parents=True, exist_ok=True)
    warnings.filterwarnings("error", module="setpoint")
    if amount.isdigit():
        fuzz(targets[name], int(amount), FOLDER / name)
    else:
        targets[name](Path(amount).read_bytes())


if __name__ == "__main__":
    main()
