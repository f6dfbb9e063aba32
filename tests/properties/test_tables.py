"""Generated tables, saved by other writers in the ways people save them, and by our own."""

import csv
import io
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
from hypothesis import event, given, settings
from hypothesis import strategies as st

from setpoint.data.sheets.formats import sheet_bytes
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.reading import read_table
from setpoint.errors import SetpointError

NAMES = ["speed [rpm]", "feed", "Ra [µm]", "T (°C)", "Härte", "depth, max", "load; peak", "x1", 'bore 2"']
LABELS = ["argon", "dry ice", "Öl", "a,b", "c;d", "e|f", 'say "hi"', "None"]
TITLES = ["Trials of March", "Operator: Müller", "Line 3, night shift", "Export; version 2"]
NUMBERS = st.builds(
    lambda n, k: Decimal(n).scaleb(-k), st.integers(-9999, 9999) | st.integers(-(10**8), 10**8), st.integers(0, 4)
)


@st.composite
def tables(draw):
    """Columns by name. The first two are full, and later ones may have gaps below the first row."""
    names, rows = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True)), draw(st.integers(3, 8))
    columns = {}
    for j, name in enumerate(names):
        cells = st.sampled_from(LABELS) if j != 1 and draw(st.integers(0, 3)) == 3 else NUMBERS
        later = cells | st.none() if j > 1 else cells
        columns[name] = [draw(cells), *(draw(later) for _ in range(rows - 1))]
    return columns


@st.composite
def laid_out(draw, columns):
    rows = [list(columns), *map(list, zip(*columns.values(), strict=True))]
    for place in draw(st.lists(st.integers(0, len(rows)), max_size=2)):
        rows.insert(place, [])
    return [[title] for title in draw(st.lists(st.sampled_from(TITLES), max_size=2))] + rows


def text(rows, separator, mark, grouped=False, ending="\n", quoting=csv.QUOTE_MINIMAL):
    def spelt(cell):
        if not isinstance(cell, Decimal):
            return cell
        return format(cell, ",f" if grouped else "f").translate(str.maketrans(".,", ".," if mark == "." else ",."))

    writer = csv.writer(buffer := io.StringIO(), delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows(map(spelt, row) for row in rows)
    return buffer.getvalue()


def assert_holds(table, columns):
    assert table.columns == tuple(columns)
    for name, cells in columns.items():
        if isinstance(cells[0], str):
            assert table.labels(name).tolist() == cells
        else:
            np.testing.assert_array_equal(table.numbers(name), np.array(cells, dtype=float))


@settings(max_examples=300)
@given(
    st.data(),
    tables(),
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_a_text_file_is_read_right_or_refused(tmp_path, data, columns, separator, mark, encoding, ending, quoting):
    content = text(data.draw(laid_out(columns)), separator, mark, False, ending, quoting)
    (tmp_path / "runs.csv").write_bytes(content.encode(encoding))
    try:
        table = read_table(tmp_path / "runs.csv")
        if any(note.code == "guessed-encoding" and "1252" not in note and "16" not in note for note in table.notes):
            table = read_table(tmp_path / "runs.csv", encoding=encoding)  # a few bytes can fit several
        assert_holds(table, columns)
    except SetpointError:
        event("refused")


@given(tables(), st.sampled_from(";\t"), st.sampled_from(".,"), st.booleans())
def test_a_stated_decimal_mark_is_never_refused(tmp_path, columns, separator, mark, grouped):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    (tmp_path / "runs.csv").write_bytes(text(rows, separator, mark, grouped).encode())
    assert_holds(read_table(tmp_path / "runs.csv", decimal=mark), columns)


@settings(max_examples=60)
@given(st.data(), tables(), st.integers(0, 2))
def test_a_workbook_is_read_right_or_refused(tmp_path, data, columns, margin):
    book = openpyxl.Workbook()
    for row in data.draw(laid_out(columns)):
        book.active.append([None] * margin + row)
    book.save(tmp_path / "runs.xlsx")
    try:
        assert_holds(read_table(tmp_path / "runs.xlsx"), columns)
    except SetpointError:
        event("refused")


@given(st.data(), tables(), st.sampled_from(["runs.csv", "runs.xlsx"]))
def test_our_own_sheets_read_back_whole(tmp_path, data, columns, name):
    rows = len(next(iter(columns.values())))
    odd = st.sampled_from(["=1+1", "@x", "-y", "硬度", "<r>&</r>", "_x0041_", "http://a.b", "{=A1}"])
    wide = st.floats(-1e300, 1e300).map(lambda value: float(f"{value:.15g}"))
    columns |= {
        name: data.draw(st.lists(cells, min_size=rows, max_size=rows))
        for name, cells in (("=odd", odd), ("wide", wide))
    }
    frame = pd.DataFrame({k: v if isinstance(v[0], str) else np.array(v, dtype=float) for k, v in columns.items()})
    (path := tmp_path / name).write_bytes(sheet_bytes(frame, path))
    assert_holds(read_table(path), columns)


@given(
    st.lists(st.datetimes(datetime(1971, 1, 1), datetime(2068, 1, 1)), min_size=1, max_size=6),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d %b %Y", "%B %d, %Y"]),
    st.sampled_from(["", " %H:%M", " %H:%M:%S", " %I:%M %p"]),
)
def test_dates_keep_their_order_or_are_refused(moments, day, clock):
    texts = [moment.strftime(day + clock) for moment in moments]
    expected = [datetime.strptime(text, day + clock).replace(tzinfo=UTC).timestamp() for text in texts]
    try:
        found = table_from_frame(pd.DataFrame({"when": texts})).times("when").tolist()
    except SetpointError:
        assert "/" in day
        return
    assert np.argsort(found, stable=True).tolist() == np.argsort(expected, stable=True).tolist()
    assert found == expected or ("/" in day and all(moment.day <= 12 for moment in moments))


@given(st.binary(max_size=60) | st.text('ab1.,;|\t"\n\r\0 -%:', max_size=60).map(str.encode))
def test_any_bytes_are_a_table_or_refused(tmp_path, content):
    (tmp_path / "runs.csv").write_bytes(content)
    with suppress(SetpointError):
        assert len(read_table(tmp_path / "runs.csv").to_frame())
