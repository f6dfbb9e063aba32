"""The name under which `simulation` still imports a result."""

from setpoint.recommendation.result import Result

Advice = Result
