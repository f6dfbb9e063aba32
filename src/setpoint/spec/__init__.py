"""What the user declares, the defaults for what they leave out, and which settings can be dialled in."""

from setpoint.spec.axis import Axis
from setpoint.spec.building import build_spec
from setpoint.spec.declared import MOST_FACTORS, Factor, Mixture, Response, Spec
from setpoint.spec.defaults import complete_axis, find_mixture, opened, share_step
from setpoint.spec.file import read_spec, spec_text
from setpoint.spec.space import Space

__all__ = [
    "MOST_FACTORS",
    "Axis",
    "Factor",
    "Mixture",
    "Response",
    "Space",
    "Spec",
    "build_spec",
    "complete_axis",
    "find_mixture",
    "opened",
    "read_spec",
    "share_step",
    "spec_text",
]
