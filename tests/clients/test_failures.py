"""What networks and proxies do to a client, played by a scripted server on loopback."""

import contextlib
import http.server
import json
import socket
import ssl
import subprocess
import threading
import time

import pytest

from deciban.operations.batches.sheet_writing import cut_short_row
from tests.clients.harness import KEY, CallError, answers

ANSWER = {"id": "q", "log10_lr": "Infinity", "lr": None, "prior": None, "posterior": None}
ANSWER |= {"alternative_prior": None, "alternative_posterior": None}
RESULT = {"case": {"id": None, "sha256": "0"}, "software": {"version": "1"}, "questions": [ANSWER], "diagnostics": []}
PAGE = b"<html><body>Sign in to deciban</body></html>"
DROP = b""


def reply(body, status=200, media_type="application/json", length=None, **headers):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return head(status, media_type, Content_Length=length or len(body), **headers) + body


def head(status, media_type, **headers):
    lines = [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    return "\r\n".join(
        [f"HTTP/1.1 {status} X", f"Content-Type: {media_type}", "Connection: close", *lines, "", ""]
    ).encode()


def problem_line(status, code):
    diagnostics = [
        {"severity": "warning", "code": "earlier", "pointer": "", "message": "A warning."},
        {"severity": "error", "code": code, "pointer": "/nodes/0", "message": "Née."},
    ]
    return json.dumps({"status": status, "diagnostics": diagnostics}).encode() + b"\n"


def problem(status, code, **headers):
    return reply(problem_line(status, code), status, "application/problem+json", X_Request_ID="r1", **headers)


def lines(*ids):
    return b"".join(json.dumps({"id": id, "questions": [ANSWER]}, ensure_ascii=False).encode() + b"\n" for id in ids)


def batch(rows, **headers):
    return head(200, "application/x-ndjson", Deciban_Rows=rows, **headers)


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


@contextlib.contextmanager
def scripted(*script):
    """Each request gets the next entry, and the last repeats. An entry is bytes, or a list of bytes and events."""
    seen, over = [], threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            entry = script[min(len(seen), len(script) - 1)]
            seen.append({"path": self.path, "headers": self.headers, "body": body, "at": time.monotonic()})
            for step in entry if isinstance(entry, list) else [entry]:
                if isinstance(step, bytes):
                    self.wfile.write(step)
                elif not (step or over).wait(20):
                    return

        do_GET = do_POST

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            over.set()
            server.shutdown()


def failing(call, script, operation="evaluate", **settings):
    with scripted(*script) as (url, seen), pytest.raises(CallError) as caught:
        call(url, operation, b"{}", **settings)
    assert KEY not in caught.value.message
    return caught.value, len(seen)


@pytest.mark.parametrize(
    "first",
    [problem(429, "busy"), reply(PAGE, 503, "text/html"), DROP, reply(b'{"case"', length=100)],
    ids=["429", "503 in HTML", "dropped", "cut short"],
)
def test_a_passing_fault_is_retried_with_the_same_request(call, first):
    with scripted(first, reply(RESULT)) as (url, seen):
        assert answers(call(f"{url}/lab/", "evaluate", b"case", key=f"{KEY}\n")[1]) == [ANSWER]
    sent = [(request["path"], request["headers"]["Authorization"], request["body"]) for request in seen]
    assert sent == [("/lab/v1/evaluate", f"Bearer {KEY}", b"case")] * 2


def test_retry_after_is_obeyed_unless_it_is_too_long(call):
    with scripted(problem(503, "overloaded", Retry_After=1), reply(RESULT)) as (url, seen):
        call(url, "evaluate", b"{}")
    assert seen[1]["at"] - seen[0]["at"] >= 0.99
    assert failing(call, [problem(503, "overloaded", Retry_After=3600)])[1] == 1
    assert failing(call, [problem(503, "overloaded", Retry_After="soon")], retries=1)[1] == 2


@pytest.mark.parametrize(
    ("entry", "code"), [(problem(503, "overloaded"), "overloaded"), (DROP, "unreachable")], ids=["503", "dropped"]
)
def test_retries_are_bounded(call, entry, code):
    error, requests = failing(call, [entry], retries=1)
    assert (error.code, requests) == (code, 2)


@pytest.mark.parametrize("status", [400, 401, 422, 500])
def test_a_refusal_is_not_retried_and_carries_its_diagnostics(call, status):
    error, requests = failing(call, [problem(status, "cycle")])
    assert (error.code, error.message, error.status, error.request_id, requests) == ("cycle", "Née.", status, "r1", 1)
    assert [found["pointer"] for found in error.diagnostics] == ["", "/nodes/0"]


def test_nobody_listening(call):
    with socket.socket() as closed, pytest.raises(CallError) as caught:  # noqa: PT012
        closed.bind(("127.0.0.1", 0))
        call(f"http://127.0.0.1:{closed.getsockname()[1]}", "health", retries=0)
    assert (caught.value.code, caught.value.status) == ("unreachable", None)


@pytest.mark.parametrize("entry", [[None], [reply(b'{"case"', length=100), None]], ids=["before", "within"])
def test_silence_times_out_and_is_not_retried(call, entry):
    error, requests = failing(call, [entry], timeout=0.5)
    assert (error.code, requests) == ("timeout", 1)


@pytest.mark.parametrize("status", [200, 502])
@pytest.mark.parametrize(
    "operation",
    ["evaluate", "validate", "batch", "sheet", "file", "convert", "report", "verify", "performance", "health"],
)
def test_a_proxys_page_is_never_taken_for_an_answer(call, operation, status):
    error, requests = failing(call, [reply(PAGE, status, "text/html; charset=utf-8")], operation, word="html")
    assert (error.code, error.status, requests) == ("unexpected-reply", status, 1)
    assert "text/html" in error.message
    assert "proxy" in error.message


@pytest.mark.parametrize(
    "entry",
    [
        reply({"status": "ok"}),
        reply(b"null"),
        reply(b""),
        reply(RESULT | {"questions": [{"id": "q"}]}),
        reply(RESULT | {"questions": [ANSWER | {"log10_lr": None}]}),
        reply({"title": "Forbidden"}, 403, "application/problem+json"),
        reply(b"", 307, Location="/elsewhere"),
    ],
    ids=["other JSON", "null", "empty", "no figures", "no ratio", "another's problem", "redirect"],
)
def test_another_services_reply_gives_no_figures(call, entry):
    error, requests = failing(call, [entry])
    assert (error.code, requests) == ("unexpected-reply", 1)


def test_lines_are_handed_over_as_they_arrive(call):
    first, found, rest = threading.Event(), [], lines("é\u2028")
    split = rest.index("é".encode()) + 1
    steps = [
        batch(2, Transfer_Encoding="chunked") + chunk(lines("a") + rest[:split]),
        first,
        chunk(rest[split:]) + chunk(b""),
    ]
    with scripted(steps) as (url, _):
        call(url, "batch", b"{}", retries=0, on_line=lambda line: (found.append(line[0]), first.set()))
    assert found == ["a", "é\u2028"]


CUTS = {
    "between lines": batch(3) + lines("a", "b"),
    "within a line": batch(3) + lines("a", "b", "c")[:-9],
    "chunked": batch(3, Transfer_Encoding="chunked") + chunk(lines("a", "b")),
}


@pytest.mark.parametrize("cut", CUTS)
def test_a_batch_that_is_cut_short_goes_on_with_no_row_lost_or_repeated(call, cut):
    found = []
    with scripted(CUTS[cut], batch(3) + lines("a", "b", "c")) as (url, _):
        call(url, "batch", b"{}", on_line=lambda line: found.append(line[0]))
    assert found == ["a", "b", "c"]
    assert failing(call, [CUTS[cut]], "batch", retries=0, on_line=found.append)[0].code == "cut-short"


def test_a_batch_that_the_service_gives_up_on_says_why_and_only_a_lost_process_is_retried(call):
    found = []
    lost, late = (
        batch(3) + lines("a") + problem_line(503, "worker-lost"),
        batch(3) + lines("a", "b") + problem_line(422, "out-of-time"),
    )
    error, requests = failing(call, [lost, late], "batch", on_line=lambda line: found.append(line[0]))
    assert (error.code, error.message, requests, found) == ("out-of-time", "Née.", 2, ["a", "b"])


@pytest.mark.system  # openssl
def test_an_untrusted_certificate_is_named_and_not_retried(call, tmp_path):
    pem, tls = tmp_path / "own.pem", ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    making = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1"]
    subprocess.run([*making, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls.load_cert_chain(pem)
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def shake_hands_once():  # a second try would meet silence
            with contextlib.suppress(OSError), tls.wrap_socket(listener.accept()[0], server_side=True) as client:
                client.recv(1)

        threading.Thread(target=shake_hands_once, daemon=True).start()
        with pytest.raises(CallError, match="certificate") as caught:
            call(f"https://127.0.0.1:{listener.getsockname()[1]}", "health", timeout=10)
    assert caught.value.code == "untrusted"


def test_a_sheet_that_is_cut_short(call):
    sheet = head(200, "text/csv", Deciban_Rows=2) + b'id,note\r\na,"two\r\nlines"\r\n'
    assert failing(call, [sheet], "sheet", retries=0)[0].code == "cut-short"


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_sheet_that_the_service_gives_up_on_says_why_and_is_not_retried(call, separator, is_chunked):
    rows = ("id,#note,status,q:lr,diagnostics\r\n" + "a,,ok,2,\r\n" * 50_000).replace(",", separator).encode()
    last = cut_short_row(rows, "out-of-time", "Too slow, by far.")
    if is_chunked:
        sheet = head(200, "text/csv", Deciban_Rows=50_001, Transfer_Encoding="chunked") + chunk(rows) + chunk(last)
    else:
        sheet = head(200, "text/csv", Deciban_Rows=50_001) + rows + last
    error, requests = failing(call, [sheet], "sheet")
    assert (error.code, error.message, requests) == ("out-of-time", "Rows are missing. Too slow, by far.", 1)


def test_a_bad_key_or_address_is_refused_before_anything_is_sent(call):
    error, requests = failing(call, [DROP], key=f"{KEY}\r\nX: y")
    assert (error.code, requests) == ("argument", 0)
    with scripted(DROP) as (url, seen):
        for address in (url.removeprefix("http://"), url.replace("//", "//user:word@"), f"{url}?a=b"):
            with pytest.raises(CallError, match="argument"):
                call(address, "health")
    assert seen == []
