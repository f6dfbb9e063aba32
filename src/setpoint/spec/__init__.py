"""What the user declares, the defaults for what they leave out, and which settings can be dialled in."""

from setpoint.spec.axis import Axis
from setpoint.spec.building import build_record, build_spec
from setpoint.spec.checks import without_percent
from setpoint.spec.declared import MOST_FACTORS, Factor, Mixture, Response, Spec
from setpoint.spec.defaults import complete_axis, find_mixture, opened, share_step
from setpoint.spec.file import parse_spec, pipeline_text, read_spec, spec_text
from setpoint.spec.grades import Fused, Grades
from setpoint.spec.levels import LevelIndex
from setpoint.spec.methods import Count, Fusion, Materials, Optimiser, Pipeline, Range, Strategy, Value
from setpoint.spec.overrides import override
from setpoint.spec.space import Space

__all__ = [
    "MOST_FACTORS",
    "Axis",
    "Count",
    "Factor",
    "Fused",
    "Fusion",
    "Grades",
    "LevelIndex",
    "Materials",
    "Mixture",
    "Optimiser",
    "Pipeline",
    "Range",
    "Response",
    "Space",
    "Spec",
    "Strategy",
    "Value",
    "build_record",
    "build_spec",
    "complete_axis",
    "find_mixture",
    "opened",
    "override",
    "parse_spec",
    "pipeline_text",
    "read_spec",
    "share_step",
    "spec_text",
    "without_percent",
]
