"""The route for a line controller, and its OpenAPI description."""

from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from setpoint._numerics.validation.calibration import LEVEL, check_level
from setpoint._support.names import quote
from setpoint.errors import SetpointError
from setpoint.fitting.model import Model
from setpoint.spec.axis import Axis
from setpoint.web.predicting import MOST_ROWS, NotJsonError, answer
from setpoint.web.profiler.profile import Profiler
from setpoint.web.wording import for_program

Schema = dict[str, Any]

_ERRORS = {
    400: "The body is not JSON, or the Host header is foreign",
    401: "The server has a token, and the request lacks it",
    403: "The Origin header is foreign",
    413: "The body is too large",
    422: "A row cannot be predicted",
}
_SMALL = 4096  # bytes, that are answered sooner without a thread


def add_predict(app: FastAPI, model: Model | None) -> None:
    async def predict(request: Request) -> Response:
        if model is None:
            raise HTTPException(404, "No model is served. Start the server as: setpoint serve MODEL")
        try:
            level, body = _level(request), await request.body()
            small = len(body) < _SMALL
            rows = answer(model, body, level) if small else await run_in_threadpool(answer, model, body, level)
        except SetpointError as error:
            raise HTTPException(400 if isinstance(error, NotJsonError) else 422, for_program(str(error))) from None
        return Response(rows, media_type="application/json")

    async def other_method() -> None:
        raise HTTPException(405, "Send the rows with POST.", {"Allow": "POST"})

    app.post("/predict", include_in_schema=bool(model), openapi_extra=_operation(model) if model else None)(predict)
    app.api_route("/predict", methods=["GET", "PUT", "PATCH", "DELETE"], include_in_schema=False)(other_method)
    described = app.openapi()
    described["components"] = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
    described["security"] = [{}, {"token": []}]


def _level(request: Request) -> float:
    if unknown := [key for key in request.query_params if key != "level"]:
        raise SetpointError(f'There is no option {quote(unknown[0])}. The only one is "level".')
    try:
        level = float(text := request.query_params.get("level", LEVEL))
    except ValueError:
        raise SetpointError(f"level is {quote(text)}, but must be a number such as 0.95.") from None
    check_level(level)
    return level


def _operation(model: Model) -> Schema:
    axes = [axis for axis in model.space.axes if axis.name != model.space.block]
    factors = {axis.name: _factor(axis) for axis in axes}
    row = {"type": "object", "properties": factors, "required": [axis.name for axis in axes if axis.role == "set"]}
    predictions = _predictions(model)
    predicted = {"type": "object", "properties": predictions, "required": list(predictions)}
    error = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
    example = [model.space.show(Profiler(model).middle(), "set")]
    level = {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1, "default": LEVEL}
    return {
        "operationId": "predict",
        "summary": "Predict every response, with an interval for one new run",
        "description": " ".join(["Other keys of a row are returned as they came.", *model.cautions()]),
        "parameters": [
            {"name": "level", "in": "query", "description": "The share of runs that an interval holds", "schema": level}
        ],
        "requestBody": {"required": True}
        | _json({"type": "array", "items": row, "maxItems": MOST_ROWS}, example=example),
        "responses": {"200": {"description": "The rows, in order"} | _json({"type": "array", "items": predicted})}
        | {str(status): {"description": meaning} | _json(error) for status, meaning in _ERRORS.items()},
    }


def _json(schema: Schema, **more: Any) -> Schema:
    return {"content": {"application/json": {"schema": schema, **more}}}


def _factor(axis: Axis) -> Schema:
    kind = {"type": "string", "examples": list(axis.labels)} if axis.labels else {"type": "number"}
    return kind | {"description": "; ".join(filter(None, [axis.unit, axis.describe()]))}


def _predictions(model: Model) -> Schema:
    found: Schema = {}
    for name in model.responses:
        trust = f"verdict {model.fitted[name].assessment.verdict}" if name in model.fitted else "computed"
        schema = {"type": ["number", "null"], "description": "; ".join(filter(None, [model.units[name], trust]))}
        found |= {f"{name}_{part}": schema for part in ("predicted", "low", "high")}
    return found | {"extrapolates": {"type": "boolean", "description": "The row is outside the tested region"}}
