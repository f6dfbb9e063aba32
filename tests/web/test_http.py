"""`POST /predict` and the guards, on a real server."""

import http.client
import json
import re
import socket
from pathlib import Path

import httpx
import pandas as pd
import pytest
from fastapi import FastAPI

from setpoint import Study
from setpoint.web.api import add_predict
from setpoint.web.guard import LARGEST_BODY, LARGEST_UPLOAD
from setpoint.web.predicting import answer

ROW = {"pressure": 900, "speed": 75, "feed": 0.19, "passes": 1}
UPGRADE = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
UPGRADE["Sec-WebSocket-Key"] = "dGhlIHNhbXBsZSBub25jZQ=="


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        yield client


def status_of(port, method, path, headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request(method, path, headers=headers)
    status = connection.getresponse().status
    connection.close()
    return status


def websocket(port, **headers):
    return status_of(port, "GET", "/_nicegui_ws/socket.io/?EIO=4&transport=websocket", UPGRADE | headers)


@pytest.mark.parametrize("size", [1, 500])
def test_it_returns_the_rows_of_predict(client, ultrasonic, size):
    rows = [ROW | {"pressure": 300 + k, "part": f"00{k}"} for k in range(size)]
    answered = client.post("/predict?level=0.8", json=rows).json()
    pd.testing.assert_frame_equal(pd.DataFrame(answered), ultrasonic.model.predict(pd.DataFrame(rows), 0.8), rtol=1e-12)
    assert client.post("/predict", json=[]).json() == []


def test_the_manuals_request(client):
    manual = (Path(__file__).parents[2] / "docs" / "app.md").read_text(encoding="utf-8")
    (row,) = client.post("/predict", content=re.search(r"/predict --data '(.*)'", manual)[1]).json()
    assert row["hardness_low"] < row["hardness_predicted"] < row["hardness_high"]


def test_each_row_is_predicted_as_it_would_be_alone(trials):
    model = Study(trials, {"a": {"noise": True}, "b": {}}, ["strength"]).fit()
    rows = [{"b": 3}, {"a": 9, "b": 3}, {"B": "3,5"}, {"b": 7}]
    for row, answered in zip(rows, json.loads(answer(model, json.dumps(rows).encode(), 0.95)), strict=True):
        assert answered == pytest.approx(row | model.predict_one(row))


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"", 400, "not valid JSON"),
        (b"\xff\xfe{", 400, "not valid JSON"),
        (b"[" * 100_000, 400, "not valid JSON"),
        (b'[{"pressure": NaN}]', 400, "not a finite number"),
        (b'[{"pressure": 1e999}]', 400, "not a finite number"),
        (b'[{"speed": 1, "speed": 2}]', 400, '"speed" twice'),
        (ROW, 422, "list of rows"),
        ([ROW, 3], 422, "Row 2 must be an object"),
        ([ROW, {"speed": 75, "feed": 0.19, "passes": 1}], 422, 'Row 2 has no column "pressure"'),
        ([ROW, ROW | {"speed": "fast"}], 422, 'row 2: "fast"'),
        (b'[{"pressure": "\\ud800", "speed": 75, "feed": 0.19, "passes": 1}]', 422, "not a number"),
        ([ROW | {"speed": None}], 422, '"speed" is empty'),
        ([ROW, ROW | {"speed": True}], 422, "not a number"),
        ([ROW | {"speed": [75]}], 422, "one number or text"),
        ([ROW | {"speed": 10**400}], 422, "not a number"),
        ([ROW | {"pressure": "1,000"}], 422, "thousands separator"),
        ([ROW | {"initial_roughnes": 0.3}], 422, "Did you mean"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_bodies_get_a_clear_error(client, body, status, words):
    response = client.post("/predict", content=body if isinstance(body, bytes) else json.dumps(body))
    assert response.status_code == status and words in response.json()["detail"] and "--" not in response.text


def test_bad_options_and_methods(client):
    for query in ("level=95", "level=high", "level=nan", "levle=0.9"):
        assert client.post(f"/predict?{query}", json=[ROW]).status_code == 422
    assert client.get("/predict").status_code == 405


def test_a_program_is_not_told_to_send_an_empty_value(client):
    response = client.post("/predict", json=[ROW | {"speed": "fast"}])
    assert response.json()["detail"].endswith("is not a number.")


def test_the_description_is_of_this_model_and_its_example_works(client):
    paths = client.get("/openapi.json").json()["paths"]
    operation = paths["/predict"]["post"]
    body = operation["requestBody"]["content"]["application/json"]
    assert list(paths) == ["/predict"] and body["schema"]["items"]["required"] == list(ROW)
    promised = operation["responses"]["200"]["content"]["application/json"]["schema"]["items"]["required"]
    assert list(client.post("/predict", json=body["example"]).json()[0]) == [*ROW, *promised]
    assert "verdict none" not in operation["description"]


def test_the_description_names_a_prediction_as_the_answer_does_beside_a_factor_of_its_name(trials):
    model = Study(trials.rename(columns={"a": "temp_high", "strength": "temp"}), ["temp_high", "b"], ["temp"]).fit(
        jobs=1
    )
    app = FastAPI()
    add_predict(app, model)
    schema = app.openapi()["paths"]["/predict"]["post"]["responses"]["200"]["content"]["application/json"]["schema"]
    [row] = json.loads(answer(model, b'[{"temp_high": 2, "b": 5}]', 0.95))
    assert list(row) == ["temp_high", "b", *schema["items"]["required"]]


def test_the_description_warns_of_a_response_that_cannot_be_predicted(server_of_noise):
    paths = httpx.get(f"{server_of_noise.url}/openapi.json", trust_env=False, timeout=60).json()["paths"]
    assert '"luck" has the verdict none' in paths["/predict"]["post"]["description"]


def test_foreign_hosts_and_origins_are_refused(server, client):
    for path in ("/", "/openapi.json", "/predict"):
        for host in ("other.example", f"localhost.other.example:{server.port}", "127.0.0.1@other.example", ""):
            assert status_of(server.port, "POST", path, {"Host": host}) == 400
        for origin in ("http://other.example", "null", f"http://127.0.0.1:{server.port + 1}"):
            assert client.post(path, headers={"Origin": origin}).status_code == 403
    assert client.post("/predict", json=[ROW], headers={"Origin": server.url}).status_code == 200
    assert status_of(server.port, "GET", "/", server.bearer | {"Host": f"LocalHost:{server.port}"}) == 200
    assert websocket(server.port, Origin=server.url, **server.bearer) == 101
    assert websocket(server.port, Origin="http://other.example", **server.bearer) == 403
    assert websocket(server.port, Host="other.example", **server.bearer) == 403
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]


def test_sizes_are_limited_whether_stated_or_not(server, client):
    assert status_of(server.port, "POST", "/predict", {"Content-Length": str(LARGEST_BODY + 1)}) == 413
    too_large = server.bearer | {"Content-Length": str(2 * LARGEST_UPLOAD)}
    assert status_of(server.port, "POST", "/_nicegui/client/a/upload/1", too_large) == 413
    assert client.post("/predict", content=iter([b" " * LARGEST_BODY, b"[]"])).status_code == 413


def test_no_path_from_a_browser_is_read(server, client):
    for path in ("/model.setpoint", "/files/../now/model.setpoint", "/files/%2e%2e/run/..%2fmodel.setpoint"):
        assert status_of(server.port, "GET", path, server.bearer) == 404
    assert "no such study" in client.get("/study/%2e%2e/data", headers=server.bearer).text


def test_the_studies_need_the_token_on_loopback_too(server, client):
    key = "2027-01-01-0123abcd"
    for path in ("/", "/model", f"/study/{key}/data", f"/files/{key}/now/study.zip", "/predict/", "/?token=wrong"):
        assert client.get(path).status_code == 401
    assert client.post("/_nicegui/client/a/upload/1").status_code == 401
    assert client.get("/_nicegui_ws/socket.io/?EIO=4&transport=polling").status_code == 401
    assert websocket(server.port, Origin=server.url) == 403
    assert client.post("/predict", json=[ROW]).status_code == 200
    assert client.get(server.link, follow_redirects=True).status_code == 200


def test_a_token_that_was_asked_for_guards_predictions_on_loopback(serving, tmp_path):
    with serving(tmp_path, "--token", "chosen-by-the-user") as server:
        assert status_of(server.port, "POST", "/predict", {}) == 401
        assert status_of(server.port, "POST", "/predict", server.bearer) == 404


def test_any_other_address_needs_the_token(serving, tmp_path):
    with (
        serving(tmp_path, "--host", "0.0.0.0", "--allow-host", "line3") as server,
        httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client,
    ):
        token = server.link.partition("token=")[2]
        bearer = {"Authorization": f"Bearer {token}"}
        for path in ("/", "/openapi.json", "/predict", f"/?token={token[:-1]}", "/?token=é"):
            assert client.get(path).status_code == 401
        assert len(token) >= 32 and websocket(server.port) == 403 and websocket(server.port, **bearer) == 101
        assert "No model is served" in client.post("/predict", headers=bearer).json()["detail"]
        assert [status_of(server.port, "GET", "/", bearer | {"Host": h}) for h in ("line3", "line4")] == [200, 400]
        assert client.get(f"/?token={token}", follow_redirects=True).url.query == b""
        assert client.get("/").status_code == 200
    assert not (tmp_path / "setpoint-studies").exists()


def test_it_listens_on_loopback_and_says_why_it_cannot_start(server, command):
    assert server.link.startswith(f"http://127.0.0.1:{server.port}/?token=")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for words, reason in (
            (["--port", taken.getsockname()[1]], "in use"),
            (["--port", 70000], "65535"),
            (["--token", "short"], "8 or more"),
            (["none.setpoint"], "none.setpoint"),
        ):
            done = command("serve", *words)
            assert done.status == 2 and reason in done.text
