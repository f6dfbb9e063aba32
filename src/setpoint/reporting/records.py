"""Results as JSON."""

import json
import math
from typing import Any

from setpoint.messages import spelled


def json_ready(value: Any) -> Any:
    """Return the value as JSON holds it: lists for tuples, None for NaN, and options spelled as the command's flags."""
    if isinstance(value, dict):
        return {key: json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_ready(item) for item in value]
    if isinstance(value, str):
        return spelled(value, "command")
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def json_bytes(record: object) -> bytes:
    """Return the record as the bytes of a JSON file."""
    return (json.dumps(record, indent=2) + "\n").encode()
