"""Each job of benchmarks.jobs through Python, HTTP and the command line, at its usual size and at ten times it.

Times are on the clock: the least of a few runs, or one run if it is slow. HTTP is through the Python client, with a
new connection for each request. Any words given pick the jobs whose names have one of them.

    python -m benchmarks.interfaces [WORD ...]
"""

import contextlib
import gc
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import deciban
from benchmarks.jobs import jobs
from tests.support import DECIBAN, ROOT, serving

sys.path.insert(0, str(ROOT / "clients/python"))
from deciban_client import Client

IN_PYTHON = {"batch": "evaluate_batch", "first_row": "stream_batch", "sheet": "evaluate_sheet"}
IN_A_CLIENT = {"first_row": "batch"}
AS_A_COMMAND = {"first_row": "batch", "sheet": "batch", "file_batch": "batch"}


def clocked(run, seconds=0.3):
    """Milliseconds."""
    gc.collect()
    gc.freeze()  # or the collector would walk the inputs of every other job
    times = []
    while sum(times) < seconds:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times) * 1e3


def body_of(job):
    return job.case if isinstance(job.case, bytes) else json.dumps(job.case).encode()


def through_library(job, library, names):
    """`library` is the package or a client, whose functions take the same arguments."""
    function = getattr(library, names.get(job.operation, job.operation))
    arguments = [body_of(job)] if job.second is None else [body_of(job), job.second]
    options = dict(job.options or {})
    if job.files:
        options["files"] = job.files

    def run():
        reply = function(*arguments, **options)
        if job.operation == "first_row":
            with contextlib.closing(reply):
                next(reply)
        elif job.operation == "batch":
            list(reply)

    return clocked(run)


def through_command(job):
    with tempfile.TemporaryDirectory() as folder:
        inputs = {"case": body_of(job)}
        if isinstance(job.second, list):
            inputs["rows.jsonl"] = "\n".join(map(json.dumps, job.second)).encode()
        elif job.second:
            inputs["second"] = job.second
        for name, content in (inputs | (job.files or {})).items():
            Path(folder, name).write_bytes(content)
        command = [DECIBAN, AS_A_COMMAND.get(job.operation, job.operation), *inputs]
        command += [f"--{name}={value}" for name, value in (job.options or {}).items()]
        command += {"report": ["--output=report"], "file_batch": ["--folder=filed"]}.get(job.operation, [])

        start = time.perf_counter()
        if job.operation == "first_row":
            with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
                json.loads(process.stdout.readline())
                process.kill()
        else:
            subprocess.run(command, cwd=folder, check=True, capture_output=True)  # a refused row fails it too
        return (time.perf_counter() - start) * 1e3


def timings(job, client):
    return through_library(job, deciban, IN_PYTHON), through_library(job, client, IN_A_CLIENT), through_command(job)


def shown(times):
    return " / ".join(f"{float(f'{milliseconds:.2g}'):,g}" for milliseconds in times)


def main():
    words = sys.argv[1:] or [""]
    print("| job | usual size | ms: Python / HTTP / command | at ten times the size | growth in Python |")
    print("|---|---|---|---|--:|")
    with serving("--workers", "1", log=subprocess.DEVNULL) as (address, _):
        client = Client(address, retries=0)
        for usual, large in zip(jobs(1), jobs(10), strict=True):
            if not any(word in usual.name for word in words):
                continue
            through_library(usual, deciban, IN_PYTHON)  # the first use loads its libraries
            through_library(usual, client, IN_A_CLIENT)
            at_usual = timings(usual, client)
            at_large = timings(large, client)
            cells = [usual.name, usual.size, shown(at_usual), shown(at_large), f"{at_large[0] / at_usual[0]:.1f}"]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
