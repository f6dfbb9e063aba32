"""Results as JSON."""

import json
import math
from typing import Any


def json_ready(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_ready(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def json_bytes(record: object) -> bytes:
    return (json.dumps(record, indent=2) + "\n").encode()
