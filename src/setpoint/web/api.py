"""The route for a line controller, and its OpenAPI description."""

from itertools import takewhile
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from setpoint._numerics.validation.calibration import LEVEL, check_level
from setpoint._support.names import quote
from setpoint.data.tables.remedies import CORRECT_THE_CELL
from setpoint.errors import SetpointError
from setpoint.fitting.model import Model
from setpoint.fitting.prediction_columns import EXTRAPOLATES, columns_of_response, names_beside
from setpoint.messages import Message, Option
from setpoint.spec.axis import Axis
from setpoint.web.predicting import MOST_ROWS, NotJsonError, answer
from setpoint.web.profiler.profile import Profiler

Schema = dict[str, Any]

_MEANINGS_OF_STATUSES = {
    400: "The body is not JSON, or the Host header is foreign",
    401: "The server has a token, and the request lacks it",
    403: "The Origin header is foreign",
    413: "The body is too large",
    422: "A row cannot be predicted",
}
"""What each status of a refusal means, for the OpenAPI description."""

_SMALL_BODY = 4096
"""A request of fewer bytes than this is answered directly, which is sooner than through a thread."""


def add_predict(app: FastAPI, model: Model | None) -> None:
    """Add `POST /predict` to the app. Without a model, it says how to serve one."""

    async def predict(request: Request) -> Response:
        if model is None:
            raise HTTPException(404, "No model is served. Start the server as: setpoint serve MODEL")
        try:
            level = _level(request)
            body = await request.body()
            if len(body) < _SMALL_BODY:
                rows = answer(model, body, level)
            else:
                rows = await run_in_threadpool(answer, model, body, level)
        except SetpointError as error:
            status = 400 if isinstance(error, NotJsonError) else 422
            raise HTTPException(status, _for_a_program(error.message)) from None
        return Response(rows, media_type="application/json")

    async def refuse_method() -> None:
        raise HTTPException(405, "Send the rows with POST.", {"Allow": "POST"})

    app.post("/predict", include_in_schema=bool(model), openapi_extra=_operation(model) if model else None)(predict)
    # Without this route, other methods would fall through to the pages, and get "not found".
    app.api_route("/predict", methods=["GET", "PUT", "PATCH", "DELETE"], include_in_schema=False)(refuse_method)
    description = app.openapi()  # FastAPI keeps this dictionary, and serves it with the changes below.
    description["components"] = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
    description["security"] = [{}, {"token": []}]


def _for_a_program(message: Message) -> str:
    """Return the message without any advice about options or empty cells, which a request cannot have."""
    text = message.replace(f" {CORRECT_THE_CELL}", "")
    if message.options:
        before_option = Message(*takewhile(lambda part: not isinstance(part, Option), message.parts))
        whole_sentences, stop, _ = before_option.rpartition(". ")
        if stop:
            text = f"{whole_sentences}."
    return text.encode(errors="backslashreplace").decode()  # JSON can hold half a character, which UTF-8 cannot


def _level(request: Request) -> float:
    """Return the share of runs that an interval is to hold, from the request's query."""
    if unknown := [key for key in request.query_params if key != "level"]:
        raise SetpointError(f'There is no option {quote(unknown[0])}. The only one is "level".')
    text = request.query_params.get("level", LEVEL)
    try:
        level = float(text)
    except ValueError:
        raise SetpointError(f"level is {quote(text)}, but must be a number such as 0.95.") from None
    check_level(level)
    return level


def _operation(model: Model) -> Schema:
    """Describe the route in OpenAPI, with the model's own factors and responses."""
    axes = [axis for axis in model.space.axes if axis.name != model.space.block]
    factors = {axis.name: _factor(axis) for axis in axes}
    row = {"type": "object", "properties": factors, "required": [axis.name for axis in axes if axis.role == "set"]}
    predictions = _predictions(model)
    predicted = {"type": "object", "properties": predictions, "required": list(predictions)}
    error = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
    example = [model.space.show(Profiler(model).middle(), "set")]
    level = {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1, "default": LEVEL}
    responses = {"200": {"description": "The rows, in order"} | _json({"type": "array", "items": predicted})}
    for status, meaning in _MEANINGS_OF_STATUSES.items():
        responses[str(status)] = {"description": meaning} | _json(error)
    rows = {"type": "array", "items": row, "maxItems": MOST_ROWS}
    return {
        "operationId": "predict",
        "summary": "Predict every response, with an interval for one new run",
        "description": " ".join(["Other keys of a row are returned as they came.", *model.cautions()]),
        "parameters": [
            {"name": "level", "in": "query", "description": "The share of runs that an interval holds", "schema": level}
        ],
        "requestBody": {"required": True} | _json(rows, example=example),
        "responses": responses,
    }


def _json(schema: Schema, **more: Any) -> Schema:
    return {"content": {"application/json": {"schema": schema, **more}}}


def _factor(axis: Axis) -> Schema:
    kind = {"type": "string", "examples": list(axis.labels)} if axis.labels else {"type": "number"}
    return kind | {"description": "; ".join(filter(None, [axis.unit, axis.describe()]))}


def _predictions(model: Model) -> Schema:
    """Return the schema of each column that a prediction adds to a row."""
    columns: Schema = {}
    for name in model.responses:
        trust = f"verdict {model.fitted[name].assessment.verdict}" if name in model.fitted else "computed"
        schema = {"type": ["number", "null"], "description": "; ".join(filter(None, [model.units[name], trust]))}
        columns |= dict.fromkeys(columns_of_response(name), schema)
    columns[EXTRAPOLATES] = {"type": "boolean", "description": "The row is outside the tested region"}
    names = names_beside(model.space.names, model.responses, model.space.names)
    return {names[usual]: schema for usual, schema in columns.items()}
