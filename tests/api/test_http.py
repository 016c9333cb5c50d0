"""The application alone, with no web server."""

import dataclasses
import io
import json
import re

import openapi_spec_validator
import pytest

import deciban
from deciban.api.app import create_app
from deciban.basics.limits import Limits, setting
from deciban.case import shape
from tests.server.rig import BODY, SECRET, batch
from tests.support import ROOT


def refusal(reply):
    assert reply.mimetype == "application/problem+json"
    assert list(shape.faults(reply.json, "problem.schema.json")) == []
    return reply.status_code, reply.json["diagnostics"][0]["code"]


@pytest.mark.parametrize(
    ("path", "request_", "expected"),
    [
        ("/nowhere", {}, (404, "not-found")),
        ("/v1//evaluate", {}, (404, "not-found")),
        ("/healthz", {}, (405, "method-not-allowed")),
        ("/v1/evaluate?analysis=weights", {}, (400, "bad-option")),
        ("/v1/evaluate?finding=Ren%E9=true", {}, (400, "bad-option")),
        ("/v1/evaluate", {"headers": {"Content-Encoding": "gzip"}}, (415, "bad-encoding")),
        ("/v1/evaluate", {"content_type": "multipart/form-data"}, (400, "bad-multipart")),
        ("/v1/evaluate", {"content_type": "multipart/form-data; boundary=x"}, (400, "bad-multipart")),
    ],
)
def test_a_bad_request_gets_a_problem_document(client, path, request_, expected):
    assert refusal(client.post(path, data=BODY, **request_)) == expected


def test_a_method_in_small_letters_is_read_as_flask_reads_it(client):
    reply = client.post("/v1/evaluate", data=BODY, environ_overrides={"REQUEST_METHOD": "post"})
    assert reply.json == deciban.evaluate(BODY)


def test_a_case_may_come_as_a_part_but_not_with_too_many(client):
    assert client.post("/v1/evaluate", data={"case": (io.BytesIO(BODY), "a.json")}).json == deciban.evaluate(BODY)
    parts = {str(at): (io.BytesIO(BODY), f"{at}.json") for at in range(1001)}
    assert refusal(client.post("/v1/evaluate", data=parts)) == (400, "bad-multipart")


def test_a_fault_of_ours_is_logged_by_place_and_its_message_goes_nowhere(client, monkeypatch, capfd):
    monkeypatch.setattr(deciban, "evaluate", lambda *_, **__: {}[SECRET])
    reply = client.post(f"/v1/evaluate?without={SECRET}", data=BODY)
    log = capfd.readouterr().err
    assert refusal(reply) == (500, "internal-error")
    assert SECRET not in reply.text + log
    line = json.loads(log)
    assert (line["request_id"], line["trace"]["exception"]) == (reply.headers["X-Request-ID"], "KeyError")
    assert any(frame.startswith("deciban.api.operations:") for frame in line["trace"]["frames"])


@pytest.mark.parametrize(("given", "is_kept"), [("lims-42.a", True), ('a"b', False), ("a" * 65, False)])
def test_a_plain_request_id_is_kept(client, given, is_kept):
    assert (client.get("/healthz", headers={"X-Request-ID": given}).headers["X-Request-ID"] == given) == is_kept


def test_a_batch_has_the_lines_that_it_promises(client):
    reply = client.post("/v1/batch", data=batch(300))
    assert reply.headers["Deciban-Rows"] == "300"
    assert [json.loads(line)["id"] for line in reply.text.splitlines()] == [str(at) for at in range(300)]


@pytest.fixture
def locked(monkeypatch, tmp_path):
    (tmp_path / "keys").write_text("# the lims\r\nfiled-key\r\n\r\n", "utf-8-sig")
    monkeypatch.setenv("DECIBAN_API_KEYS", "first, second,")
    monkeypatch.setenv("DECIBAN_API_KEYS_FILE", str(tmp_path / "keys"))
    return create_app().test_client()


def test_any_key_opens_the_operations(locked, capfd):
    for headers in ({"Authorization": "Bearer first"}, {"Authorization": "bearer second"}, {"X-API-Key": "filed-key"}):
        assert locked.post("/v1/evaluate", data=BODY, headers=headers).status_code == 200
    assert not re.search("first|filed-key", capfd.readouterr().err)


@pytest.mark.parametrize(
    "given", ["", "Bearer", "Bearer firs", "Bearer first1", "Basic first", "Bearer lims", "Bearer é"]
)
def test_nothing_else_does(locked, given):
    reply = locked.post("/v1/evaluate", data=BODY, headers={"Authorization": given, "X-API-Key": ""})
    assert refusal(reply) == (401, "unauthorized")
    assert reply.headers["WWW-Authenticate"] == "Bearer"


def test_with_keys_only_the_pages_and_the_standard_are_open(locked):
    for rule in locked.application.url_map.iter_rules():
        if "POST" in rule.methods:
            assert locked.post(rule.rule, data=BODY).status_code == 401
        elif not rule.arguments:
            assert locked.get(rule.rule).status_code == (401 if rule.rule == "/metrics" else 200), rule.rule


def test_the_description_is_valid_and_has_every_route(client):
    description = client.get("/openapi.json").json
    openapi_spec_validator.validate(description)
    described = {(method.upper(), path) for path, methods in description["paths"].items() for method in methods}
    pages = {"/", "/docs", "/docs/<name>", "/openapi.json", "/static/<path:filename>"}
    assert described == {
        (method, rule.rule.replace("<name>", "{name}"))
        for rule in client.application.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule not in pages
    }


def test_every_example_of_the_description_is_answered(client):
    for path, methods in client.get("/openapi.json").json["paths"].items():
        if "post" in methods:
            example = methods["post"]["requestBody"]["content"]["application/json"]["example"]
            reply = client.post(path, json=example, buffered=True)
            assert reply.status_code == 200, (path, reply.text)
            assert reply.mimetype in methods["post"]["responses"]["200"]["content"]


def test_the_docs_list_every_limit_with_its_default():
    page = (ROOT / "docs/deployment.md").read_text()
    for limit in dataclasses.fields(Limits):
        assert f"| `{setting(limit.name)}` | {limit.default:,} |" in page
