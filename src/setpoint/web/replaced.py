"""Copies of the tables that a dropped table replaced.

Each is kept until it is plain that none of its runs was lost, or the user has decided what to do about the loss.
"""

import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from setpoint.data.tables.table import Table
from setpoint.web import checking
from setpoint.web.folder import LONGEST_SUFFIX, TABLES_TO_COMPARE, StudyFolder
from setpoint.web.form import READING, Form
from setpoint.web.losses import losses

_INDEX = "index.json"
"""The file that lists the copies, beside them."""


@dataclass(frozen=True)
class Replaced:
    """A table that was replaced. Its fields are stored under these names.

    Attributes:
        copy: The file name of its copy.
        options: The form's options that named the table and said how to read it.
    """

    copy: str
    options: dict[str, str]


class Loss(NamedTuple):
    """What the present table lacks of a replaced one."""

    table: Replaced
    sentences: list[str]


_RECORDS = TypeAdapter(list[Replaced])


class ReplacedTables:
    """The replaced tables of one study. They are kept in its folder, so a warning about them outlasts a restart."""

    def __init__(self, folder: StudyFolder) -> None:
        self._folder = folder
        self._copies = StudyFolder(folder.path / TABLES_TO_COMPARE)
        self._tables: dict[str, Table | None] = {}  # each copy, once it has been read
        self._records: list[Replaced] = []
        with suppress(OSError, ValidationError):
            self._records = _RECORDS.validate_json((self._copies.path / _INDEX).read_bytes())

    def add(self, options: dict[str, Any], table: Table) -> None:
        """Keep the study's table, which the form's `options` name, before another takes its place."""
        source = self._folder.table(options["data"])
        if not source.is_file():
            return
        record = Replaced(
            secrets.token_hex(4) + source.suffix[:LONGEST_SUFFIX], {key: options[key] for key in ("data", *READING)}
        )
        self._folder.write(self._copies.table(record.copy), self._folder.read(source))
        self._tables[record.copy] = table
        self._keep([*self._records, record])

    def compare(self, form: Form, table: Table | None) -> list[Loss]:
        """Return what the table loses of each replaced one, the oldest first, and forget those that it holds whole."""
        factors = [entry.name for entry in form.entries if entry.role not in ("unused", "computed", "response")]
        responses = [entry.name for entry in form.entries if entry.role == "response"]
        if table is None:
            return [Loss(record, ["It cannot be read as it is."]) for record in self._records]
        lacking = []
        for record in self._records:
            earlier = self._table(record, [*factors, *responses])
            sentences = losses(earlier, table, factors, responses) if earlier else []
            if sentences:
                lacking.append(Loss(record, sentences))
        self._keep([loss.table for loss in lacking])
        return lacking

    def content(self, record: Replaced) -> bytes:
        """Return the bytes of a replaced table."""
        return self._folder.read(self._copies.table(record.copy))

    def forget(self, record: Replaced) -> None:
        """Stop comparing with a table. It is still in the study's folder, or under `earlier`."""
        self._keep([other for other in self._records if other != record])

    def _table(self, record: Replaced, wanted: list[str]) -> Table | None:
        if record.copy not in self._tables:
            how = {key: record.options.get(key) or None for key in READING}
            self._tables[record.copy] = checking.read(self._copies, wanted, record.copy, **how).table
        return self._tables[record.copy]

    def _keep(self, records: list[Replaced]) -> None:
        """Keep only these records, and delete the copies of all others."""
        if records == self._records:
            return
        self._folder.write(self._copies.path / _INDEX, _RECORDS.dump_json(records))
        dropped = [record for record in self._records if record not in records]
        self._records = records
        for record in dropped:
            self._tables.pop(record.copy, None)
            with suppress(OSError):
                self._copies.table(record.copy).unlink()
        if not records:
            shutil.rmtree(self._copies.path, ignore_errors=True)
