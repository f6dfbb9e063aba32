"""The flags that the commands for sensor signals share. Each field has the name of its Python keyword."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from setpoint._support.names import names_in
from setpoint.cli.options import DecimalMark, Encoding, Many, Sheet, option


@dataclass(frozen=True)
class ReadingFlags:
    """How to read a table of cuts, and where its recordings are."""

    file_column: Annotated[str | None, option("C", "The column of file names.")] = None
    folder: Annotated[Path | None, option("DIR", "Where those files are, if not beside the table.")] = None
    sheet: Sheet = None
    encoding: Encoding = None
    decimal: DecimalMark = None

    def keywords(self) -> dict[str, Any]:
        """Return the flags that were given, as keywords of the Python call."""
        keywords = {name: value for name, value in asdict(self).items() if value is not None and value is not False}
        if "channels" in keywords:
            keywords["channels"] = names_in(keywords["channels"])
        return keywords


@dataclass(frozen=True)
class ExtractionFlags(ReadingFlags):
    """How to turn each recording into features."""

    channels: Annotated[Many, option("NAMES", "The channels to use. By default, all.")] = None
    rate: Annotated[float | None, option("HZ", "The sampling rate. It overrules the recordings' own.")] = None
    trim: Annotated[str | None, option("HOW", "auto, or what to cut off each end: 10% or 0.5s:2s.")] = None
    window: Annotated[float | None, option("SECONDS", "Make a row of each window of this length.")] = None
    wavelet: Annotated[str | None, option("NAME", "db3 by default.")] = None
    level: Annotated[int | None, option("N", "Of the wavelet packets; 4 by default.")] = None
    band_energies: Annotated[bool, Option("--band-energies", help="Add the energy of every other band.")] = False


@dataclass(frozen=True)
class MonitorFlags(ExtractionFlags):
    """The roles of the columns in a table of cuts."""

    time: Annotated[str | None, option("C", "The tool's cutting time so far.")] = None
    parameters: Annotated[Many, option("C", "A cutting parameter. By default they are recognised.", "--factor")] = None
    features: Annotated[Many, option("C", "A feature of your own. By default they are recognised.", "--feature")] = None
    ignore: Annotated[Many, option("C", "A column to leave out.")] = None
