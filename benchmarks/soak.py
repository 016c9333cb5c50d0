"""Show a service holding up: under a long mixed load, with its processes killed, and past each limit.

Everything is on loopback and bounded. Needs Linux, nginx and schemathesis. The outcomes are in docs/deployment.md.

    python -m benchmarks.soak [mixed] [kills] [limits] [fuzz] [--requests N]
"""

import argparse
import contextlib
import http.client
import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks import networks
from benchmarks.traffic import MIX, chain
from deciban.basics.limits import Limits, setting
from tests.server import rig
from tests.support import ROOT, serving

sys.path.insert(0, str(ROOT / "clients/python"))
from deciban_client import Client
from deciban_client.connection import Request, multipart

CONNECTIONS = 8
ROUNDS = 10


def outcome_of(errand, rng, connection, statuses):
    """Right, Wrong, Refused, Dropped, or the status of a failure. A refusal that the errand expects is right."""
    seen = []

    def post(target, case, files=None, **parts):
        request = Request(f"/v1/{target}", case)
        if files or parts:
            request = multipart(request.target, {"case": case, **parts}, files or {})
        connection.request("POST", request.target, request.body, {"Content-Type": request.media_type})
        answer = rig.answer_of(connection.getresponse())
        statuses[answer.status] += 1
        seen.append(answer.status)
        return answer.body

    try:
        is_right = errand(post, rng)
    except (OSError, http.client.HTTPException):
        connection.close()  # the next request opens it again
        statuses["dropped"] += 1
        return "Dropped"
    except (LookupError, ValueError, zipfile.BadZipFile):  # the reply is not of the kind that was asked for
        is_right = False
    if max(seen) >= 500:
        return str(max(seen))
    if is_right:
        return "Right"
    return "Refused" if max(seen) >= 400 else "Wrong"


def load(address, seed, requests):
    rng = random.Random(seed)
    statuses = Counter()
    outcomes = Counter()
    shares = [share for share, _ in MIX.values()]
    with contextlib.closing(rig.connect(address)) as connection:
        while statuses.total() < requests:
            (kind,) = rng.choices(list(MIX), shares)
            _, errand = MIX[kind]
            outcomes[kind, outcome_of(errand, rng, connection, statuses)] += 1
    return statuses, outcomes


def everyone(process):
    return [process.pid, *(pid for pids in rig.generations(process.pid) for pid in pids)]


def megabytes(pids, measure):
    found = []
    for pid in pids:
        with contextlib.suppress(OSError):
            found += re.findall(rf"^{measure}: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
    return [int(kibibytes) * 1024 / 1e6 for kibibytes in found]


def mixed(requests):
    statuses, outcomes = Counter(), Counter()
    print("| Requests | Processes | All, MB | Largest worker, MB | Largest runner, MB |\n|--:|--:|--:|--:|--:|")
    with (
        tempfile.TemporaryFile("a+") as log,
        serving("--workers", "2", log=log) as (address, process),
        ThreadPoolExecutor(CONNECTIONS) as threads,
    ):
        for turn in range(ROUNDS + 1):
            shares, (workers, _, runners) = megabytes(everyone(process), "Pss_Anon"), rig.generations(process.pid)
            sizes = [sum(shares), *(max(megabytes(pids, "Rss"), default=0) for pids in (workers, runners))]
            print(f"| {statuses.total():,} | {len(shares)} |", *(f"{size:.0f} |" for size in sizes), flush=True)
            seeds = range(turn * CONNECTIONS, (turn + 1) * CONNECTIONS) if turn < ROUNDS else []
            one_load = partial(load, address, requests=requests / ROUNDS / CONNECTIONS)
            for some_statuses, some_outcomes in threads.map(one_load, seeds):
                statuses += some_statuses
                outcomes += some_outcomes
        time.sleep(5)
        shares = megabytes(everyone(process), "Pss_Anon")
        print(f"| Five idle seconds later | {len(shares)} | {sum(shares):.0f} | | |")
        counted = rig.metric(address, 'deciban_requests_total{route="/v1/')
        log.seek(0)
        print(*(line for line in log if '"level":"info"' not in line), sep="", end="")
    print_outcomes(outcomes)
    print(f"\nStatuses: {dict(statuses)}. The metrics counted {counted:,.0f}.")


def print_outcomes(outcomes):
    """Any failure besides 500 and 503 gets a column too."""
    columns = dict.fromkeys(["Right", "Wrong", "Refused", "500", "503", *(outcome for _, outcome in outcomes)])
    print("\n| Request |", " | ".join(columns), "|")
    print("|---" + "|--:" * len(columns) + "|")
    for kind in MIX:
        print(f"| {kind} |", *(f"{outcomes[kind, column]:,} |" for column in columns))


def open_files(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


def kills():
    def work(seed, end):
        rng, outcomes, client = random.Random(seed), Counter(), Client(address, api_key="soak")
        while time.monotonic() < end:
            case, log10_lr = chain(rng)
            try:
                outcomes[
                    "right" if abs(client.evaluate(case).questions[0].log10_lr - log10_lr) < 1e-9 else "wrong"
                ] += 1
            except Exception:
                outcomes["lost"] += 1
        return outcomes

    def replica():
        return serving("--workers", "2", log=subprocess.DEVNULL, DECIBAN_API_KEYS="soak")

    print("| Killed under load | Right | Wrong | Lost | 503s that the client retried |\n|---|--:|--:|--:|--:|")
    with (
        tempfile.TemporaryDirectory() as folder,
        replica() as (first, victim),
        replica() as (second, _),
        rig.nginx(Path(folder), [first, second]) as address,
        ThreadPoolExecutor(16) as threads,
    ):
        victims = {
            "every runner of a replica": lambda: rig.generations(victim.pid)[2],
            "a worker": lambda: sorted(rig.generations(victim.pid)[0], key=open_files)[-1:],
            "a whole replica": lambda: everyone(victim),
        }
        for name, find in victims.items():
            (log := Path(folder, "log")).write_text("")
            working = [threads.submit(work, seed, time.monotonic() + 5) for seed in range(16)]
            time.sleep(2)
            for pid in find():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            done = sum((one.result() for one in working), Counter())
            retried = log.read_text().count('"status":"503"')
            print(f"| {name} | {done['right']:,} | {done['wrong']} | {done['lost']} | {retried} |", flush=True)


def oversized():
    """For each limit, a request past its default."""
    case, root = rig.CASE, rig.CASE["nodes"][0]
    deep = Limits.expression_depth + 1
    states, row = list(map(str, range(4500))), [1] + [0] * 4499
    wide = [
        {"id": "a", "states": states, "table": [row]},
        {"id": "b", "states": states, "parents": ["a"], "table": [row] * 4500},
    ]
    drawn = {"id": "p", "value": 0.5, "distribution": "beta(2, 2)"}
    yield "bytes", "a length of 64 MB and one", rig.BODY.ljust(Limits.bytes + 1)
    yield "bytes", "100 MB in chunks", iter([b" " * 1_000_000] * 100)
    yield "nesting", "65 lists", b'{"nodes":' + b"[" * Limits.nesting + b"]" * Limits.nesting + b"}"
    yield "nesting", "10 million lists", b'{"nodes":' + b"[" * 10_000_000
    yield "nodes", "200,001 nodes", case | {"nodes": [root | {"id": str(at)} for at in range(Limits.nodes + 1)]}
    yield "cells", "a table of 4,500 by 4,500", case | {"nodes": case["nodes"] + wide}
    cell = "(" * deep + "0.5" + ")" * deep
    yield "expression_depth", "65 brackets", case | {"nodes": [root | {"table": [[cell, 0.5]]}, case["nodes"][1]]}
    yield "rows", "1,000,001 rows", rig.batch(Limits.rows + 1)
    analyses = {"uncertainty": {"draws": Limits.draws + 1}}
    yield "draws", "1,000,001 draws", case | {"parameters": [drawn], "analyses": analyses}
    yield "work", "60 roots, all linked", rig.entangled(60)
    yield "memory", "32 roots, all linked", rig.entangled(32)
    yield "process_memory", "29 roots, all linked", rig.entangled(29)
    yield "process_memory", "63 MB of empty objects", b'{"nodes":[' + b"{}," * 21_000_000 + b"{}]}"
    yield "seconds", "26 roots and 250 questions", rig.entangled(26, questions=250)


def limits():
    def capped(memory):
        caps = {setting("process_memory"): str(memory), setting("seconds"): "10"}
        return serving("--workers", "1", log=subprocess.DEVNULL, **caps)

    print("| Limit | Request | Reply | Names it | Seconds | Next request |\n|---|---|---|---|--:|---|")
    with capped(1_500_000_000) as (usual, _), capped(500_000_000) as (small, _):
        for limit, about, body in oversized():
            address = small if limit == "process_memory" else usual
            data, began = (
                json.dumps(body, separators=(",", ":")).encode() if isinstance(body, dict) else body,
                time.perf_counter(),
            )
            answer = rig.ask(address, data, "/v1/batch" if limit == "rows" else "/v1/evaluate")
            seconds, reply = time.perf_counter() - began, "{} `{}`".format(*answer.refusal)
            named, goes_on = setting(limit).encode() in answer.body, rig.ask(address).log10_lr == 3
            row = [limit, about, reply, "yes" if named else "NO", f"{seconds:.2f}", "right" if goes_on else "WRONG"]
            print("|", " | ".join(row), "|", flush=True)
    with serving("--workers", "1", log=subprocess.DEVNULL) as (address, _):
        for name in ("munin", "barley"):
            status = rig.ask(address, json.dumps(networks.case(name)), "/v1/evaluate?analyses=marginals").status
            print(f"\nEvery marginal of {name}, under the default limits: status {status}.")


def fuzz():
    """Once as described, and once with no query options, whose refusals would hide what bodies do."""
    with tempfile.TemporaryDirectory() as folder, serving("--workers", "1", log=subprocess.DEVNULL) as (address, _):
        description = json.loads(rig.ask(address, None, "/openapi.json").body)
        for methods in description["paths"].values():
            methods.get("post", {}).pop("parameters", None)
        Path(folder, "bodies.json").write_text(json.dumps(description))
        command = ["schemathesis", "--config-file", ROOT / "tests/api/schemathesis.toml", "run", "--seed", "1"]
        for source in ([f"{address}/openapi.json"], ["bodies.json", "--url", address, "--phases", "fuzzing"]):
            subprocess.run(command + source, cwd=folder)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("trials", nargs="*", default=["mixed", "kills", "limits", "fuzz"])
    parser.add_argument("--requests", type=int, default=20_000, help="of the mixed load")
    arguments = parser.parse_args()
    trials = {"mixed": partial(mixed, arguments.requests), "kills": kills, "limits": limits, "fuzz": fuzz}
    for name in arguments.trials:
        print(f"\n### {name}\n")
        trials[name]()


if __name__ == "__main__":
    main()
