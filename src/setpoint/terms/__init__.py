"""Coding of factors and least squares on plain arrays."""

from setpoint.terms.polynomial import DesignTest, design_test
from setpoint.terms.region import Region, locked_pairs

__all__ = ["DesignTest", "Region", "design_test", "locked_pairs"]
