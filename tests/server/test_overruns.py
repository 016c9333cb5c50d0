"""Requests that overrun, more of them than there is room for, and processes that die."""

import contextlib
import http.client
import json
import os
import signal
import subprocess

import pytest

from tests.server import rig
from tests.server.rig import BODY, ask, freeze_runner, generations, head, is_running, metric, received, sent, until
from tests.support import serving

TIGHT = {"RUNNING": "1", "WAITING": "1", "WAITING_SECONDS": "0.3", "SECONDS": "1", "BYTES": "40000000"}


@pytest.fixture(scope="module")
def tight():
    with serving("--workers", "1", **{f"DECIBAN_MAX_{name}": value for name, value in TIGHT.items()}) as service:
        yield service


@pytest.fixture(scope="module")
def roomy():
    with serving("--workers", "1") as service:
        yield service


def posted(address, in_flight):
    client = sent(address, head(len(BODY)) + BODY)
    until(lambda: metric(address, "deciban_requests_in_flight") > in_flight)
    return client


def test_a_request_past_its_deadline_is_refused_and_its_work_ends(tight):
    address, process = tight
    assert ask(address).log10_lr == 3
    (runner,) = generations(process.pid)[2]
    answer = ask(address, json.dumps(rig.entangled(24, questions=250)))
    assert answer.refusal == (422, "out-of-time")
    assert b"DECIBAN_MAX_SECONDS" in answer.body
    until(lambda: not is_running(runner))
    assert ask(address).log10_lr == 3


def test_overload_is_refused_while_health_is_answered(tight):
    address, process = tight
    runner = freeze_runner(process)
    running, waiting = posted(address, 1), posted(address, 2)
    refused, late = ask(address), received(waiting)
    assert refused.refusal == late.refusal == (503, "overloaded")
    assert refused.headers["Retry-After"] == "1"
    assert rig.is_ready(address)
    os.kill(runner, signal.SIGCONT)
    assert received(running).log10_lr == 3


def test_a_request_whose_runner_is_killed_is_run_again(tight):
    address, process = tight
    runner = freeze_runner(process)
    client = posted(address, 1)
    os.kill(runner, signal.SIGKILL)
    assert received(client).log10_lr == 3


def test_a_batch_that_is_not_read_holds_up_no_case_and_ends_with_its_client(tight):
    address, process = tight
    body = rig.batch(20_000, id_length=1000)
    with sent(address, head(len(body), "/v1/batch") + body) as client:
        assert client.recv(12) == b"HTTP/1.1 200"
        (runner,) = generations(process.pid)[2]
        assert ask(address).log10_lr == 3
    until(lambda: not is_running(runner))
    assert len(ask(address, rig.batch(5), "/v1/batch").body.splitlines()) == 5


def test_a_batch_cut_short_says_why_and_does_not_end_its_transfer(roomy):
    address, process = roomy
    with contextlib.closing(rig.connect(address)) as connection:
        connection.request("POST", "/v1/batch", rig.batch(20_000, id_length=1000))
        reply = connection.getresponse()
        for runner in generations(process.pid)[2]:
            os.kill(runner, signal.SIGKILL)
        with pytest.raises(http.client.IncompleteRead) as cut:
            reply.read()
    *rows, last = map(json.loads, cut.value.partial.splitlines())
    assert 0 < len(rows) < int(reply.headers["Deciban-Rows"])
    assert (last["status"], last["diagnostics"][0]["code"]) == (503, "worker-lost")
    assert metric(address, 'deciban_failures_total{code="worker-lost"}') == 1


def test_a_sheet_cut_short_ends_in_a_row_that_says_why(roomy):
    address, process = roomy
    sheet = "id,match\n" + "".join(f"{row:0400},true\n" for row in range(50_000))
    parts = {"case": json.dumps(rig.CASE | {"findings": []}), "rows": sheet}
    body = "".join(f'--b\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{parts[name]}\r\n' for name in parts)
    with contextlib.closing(rig.connect(address)) as connection:
        connection.request("POST", "/v1/batch", f"{body}--b--", {"Content-Type": "multipart/form-data; boundary=b"})
        reply = connection.getresponse()
        for runner in generations(process.pid)[2]:
            os.kill(runner, signal.SIGKILL)
        with pytest.raises(http.client.IncompleteRead) as cut:
            reply.read()
    assert b"worker-lost" in cut.value.partial.splitlines()[-1]


def test_a_spare_runner_retires_and_the_last_stays(roomy):
    address, process = roomy
    assert ask(address).log10_lr == 3
    first, client = freeze_runner(process), posted(address, 1)
    assert ask(address).log10_lr == 3
    assert len(generations(process.pid)[2]) == 2
    os.kill(first, signal.SIGCONT)
    assert received(client).log10_lr == 3
    until(lambda: generations(process.pid)[2] == [first])
    assert ask(address).log10_lr == 3


@pytest.mark.parametrize("generation", [0, 1], ids=["worker", "fork server"])
def test_a_killed_process_is_replaced_and_the_counts_go_on(tight, generation):
    address, process = tight
    assert ask(address).log10_lr == 3
    before, old = metric(address, "deciban_requests_total"), generations(process.pid)
    for pid in old[generation] + (old[2] if generation else []):
        os.kill(pid, signal.SIGKILL)

    def is_answered():
        with contextlib.suppress(OSError):
            return ask(address).status == 200

    until(is_answered)
    until(lambda: not any(is_running(pid) for pids in old for pid in pids))
    assert metric(address, "deciban_requests_total") > before
    assert metric(address, "deciban_requests_in_flight") == 1


def test_sigterm_finishes_the_request_in_flight_and_leaves_no_process():
    with serving("--workers", "1") as (address, process):
        assert ask(address).log10_lr == 3
        runner = freeze_runner(process)
        client, everyone = posted(address, 1), [pid for pids in generations(process.pid) for pid in pids]
        for pid in (process.pid, *everyone):  # as systemd does
            os.kill(pid, signal.SIGTERM)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        os.kill(runner, signal.SIGCONT)
        assert received(client).log10_lr == 3
        assert process.wait(30) == 0
        until(lambda: not any(map(is_running, everyone)))


@pytest.mark.system  # only Linux caps a process's memory
def test_a_request_past_its_memory_is_refused_and_the_service_goes_on():
    with serving("--workers", "1", DECIBAN_MAX_PROCESS_MEMORY="500000000") as (address, _):
        # In numpy, and at two places in the JSON parser, which is Rust.
        for body in (json.dumps(rig.entangled(29)), "[" + "{}," * 20_000_000 + "0]", "[" + "0," * 30_000_000 + "0]"):
            answer = ask(address, f'{{"nodes": {body}}}' if body[0] == "[" else body)
            assert answer.refusal == (422, "out-of-memory")
            assert b"DECIBAN_MAX_PROCESS_MEMORY" in answer.body
            assert ask(address).log10_lr == 3
