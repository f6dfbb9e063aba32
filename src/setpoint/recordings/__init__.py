"""Sensor recordings as instruments save them, and their features as a table."""

from setpoint.recordings.assembling import recording_of
from setpoint.recordings.columns import ABOUT_SIGNALS, FAULT, RECIPE, WINDOW, signal_columns, stated_recipe
from setpoint.recordings.extraction import cut_means, extract, prepared, window_in
from setpoint.recordings.files import file_column, folder_table, list_folder, natural_order
from setpoint.recordings.frames import frame_recording
from setpoint.recordings.reading import is_locked, read_recording
from setpoint.recordings.recipe import Recipe
from setpoint.recordings.recording import Recording, RecordingError
from setpoint.recordings.tabulating import Options, Tabulated, tabulate

__all__ = [
    "ABOUT_SIGNALS",
    "FAULT",
    "RECIPE",
    "WINDOW",
    "Options",
    "Recipe",
    "Recording",
    "RecordingError",
    "Tabulated",
    "cut_means",
    "extract",
    "file_column",
    "folder_table",
    "frame_recording",
    "is_locked",
    "list_folder",
    "natural_order",
    "prepared",
    "read_recording",
    "recording_of",
    "signal_columns",
    "stated_recipe",
    "tabulate",
    "window_in",
]
