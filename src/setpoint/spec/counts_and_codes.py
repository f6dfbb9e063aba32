"""What a factor's numbers stand for, which decides whether it can be set between the values that were tested.

A quantity, such as a pressure, can be set anywhere. A count, such as passes, stays whole. A code, such as supplier 1
or 2, stays at its values. The numbers and the unit are looked at first. If they do not decide it, the words in the
factor's name do. Before any run has been made, there are no tested values to go by.
"""

import re
import unicodedata

import numpy as np

from setpoint._numerics.arrays import Vector
from setpoint._support.names import name_key, without_unit

_LARGEST_UNNAMED_COUNT = 20
"""Whole numbers beyond this are taken for a count only if the name says so."""

_LARGEST_COUNT_STEP = 2
"""Unless the name says that it is a count, some two tested values must be at most this far apart."""

_SMALLEST_DESIGNATION = 100
"""A number that designates a material, such as steel 304, has at least three digits."""

_ROUND_MULTIPLE = 5
"""Multiples of this are round enough to be planned settings."""


def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_COUNTING_UNITS = _word_set("# 1 n x no no. nr qty count counts pc pcs stk times off ea")
"""Words that stand in a header's brackets as a unit does, but only say that something is counted."""

_HOW_MANY = _word_set("n no nr num nb # number anzahl nombre numero número aantal antal liczba число количество")
"""First words that mean "number of"."""

_COUNTED = _word_set(
    "count quantity qty pass passes layer layers ply plies coat coats cycles strokes pulses shots hits blows impacts "
    "turns wraps dips scans sweeps cuts pecks steps stages repeats repetitions iterations teeth flutes blades inserts "
    "holes nozzles cavities gates ribs spots beads tracks walls perimeters shells sheets strands pins bolts screws "
    "durchgänge überläufe lagen schichten zyklen zähne couches dents pasadas capas ciclos passate strati проходы"
)
"""Things that are counted."""

_COUNTED_ENDINGS = ("anzahl", "次数", "道次", "层数", "層数", "个数", "齿数", "数量", "パス数")
"""Endings that make a word a count, in languages that join their words."""

_QUANTITIES = _word_set(
    "speed velocity feed feedrate rate rpm pressure temperature temp time duration dwell power energy voltage current "
    "force load torque tension frequency flow dose ratio fraction concentration content amount ph angle length width "
    "height depth thickness diameter radius distance gap offset spacing pitch overlap size mass weight volume density "
    "amplitude humidity druck temperatur zeit vorschub leistung drehzahl kraft pression vitesse presión velocidad"
)
"""Things that are measured, and so can lie between whole numbers."""

_UNIT_SUFFIXES = _word_set("mm um μm nm cm bar psi pa kpa mpa kn kw kv hz khz ms sec min deg pct percent kg ml")
"""Units that end a name without brackets, as in `depth_mm`."""

_CODED = _word_set(
    "id no nr code type kind grade alloy steel material supplier vendor brand machine press line station tool die "
    "mould mold cavity fixture operator shift lot batch method mode program recipe pattern strategy variant"
)
"""Last words of the names of things that are numbered only to tell them apart."""


def is_count(name: str, unit: str, bounds: Vector, tested: Vector) -> bool:
    """Return whether the factor counts something, so that only whole numbers can be set.

    Args:
        name: The factor's name.
        unit: The unit in its header, if any.
        bounds: Its lowest and highest setting.
        tested: The distinct values in the runs, in order. It is empty before the first run.
    """
    values = np.concatenate([bounds, tested])
    if not _are_whole(values) or values.min() < 0:
        return False
    words = _words_of(name)
    says_number_of = len(words) > 1 and words[0] in _HOW_MANY and not _has_unit(unit)
    if says_number_of or name_key(unit) in _COUNTED:
        return True
    if _is_quantity(name, unit) and words[-1:] != ["count"]:
        return False
    if not _COUNTED.isdisjoint(words) or "".join(words).endswith(_COUNTED_ENDINGS):
        return True
    # The name says nothing, so small whole numbers in small steps are taken for a count.
    in_small_steps = len(tested) > 1 and np.diff(tested).min() <= _LARGEST_COUNT_STEP
    return bool(in_small_steps and np.ptp(bounds) > 1 and values.max() <= _LARGEST_UNNAMED_COUNT)


def is_code(name: str, unit: str, tested: Vector) -> bool:
    """Return whether two tested values are the names of two things, with nothing in between."""
    if not _are_whole(tested) or _has_unit(unit):
        return False
    if tested.tolist() == [0, 1]:
        return True  # off and on
    if not _CODED.isdisjoint(_words_of(name)[-1:]):
        return True
    if _is_quantity(name, unit):
        return False
    # Large numbers that are not round, such as 304 and 316, name alloys or the like. Planned settings are rounder.
    is_designation = tested.min() >= _SMALLEST_DESIGNATION and np.any(tested % _ROUND_MULTIPLE)
    are_consecutive = np.ptp(tested) == 1
    return bool(are_consecutive or is_designation)


def _is_quantity(name: str, unit: str) -> bool:
    words = _words_of(name)
    ends_in_unit = len(words) > 1 and words[-1] in _UNIT_SUFFIXES
    return _has_unit(unit) or ends_in_unit or not _QUANTITIES.isdisjoint(words)


def _has_unit(unit: str) -> bool:
    return bool(name_key(unit).strip("–—/")) and name_key(unit) not in _COUNTING_UNITS


def _are_whole(values: Vector) -> bool:
    return bool(np.all(values == np.rint(values)))


def _words_of(name: str) -> list[str]:
    """Return the words of a name in lower case, up to any "per": `feedPerPass [mm]` is a feed, and not a pass."""
    bare = unicodedata.normalize("NFKC", without_unit(name))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", bare)
    words = re.findall(r"[^\W\d_]+|#", spaced.casefold())
    return words[: words.index("per")] if "per" in words else words
