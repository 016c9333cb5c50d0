"""The runners of a replica fit its container, and a large request is still answered."""

import concurrent.futures
import contextlib
import itertools
import json
import resource
import time

import pytest
import yaml

from deciban.api.exchange import Reply, Request, ServiceError
from deciban.basics.limits import Limits
from deciban.server.capacity import forked_capacity, spawned_capacity
from deciban.server.container import Container, within_control_groups
from deciban.server.pool import Pool
from deciban.server.turns import LargeTurns
from tests.server import rig
from tests.server.rig import ask
from tests.support import ROOT, serving

GIB = 2**30
MACHINE = Container(256 * GIB, 64)
VERSION_1 = "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n0::/\n"


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/\n", {"memory.max": 8 * GIB, "cpu.max": "150000 100000"}, Container(8 * GIB, 2)),
        ("0::/\n", {"memory.max": "max", "cpu.max": "max 100000"}, MACHINE),
        (
            "0::/pods/one\n",
            {"pods/memory.max": GIB, "pods/one/memory.max": "max", "pods/one/cpu.max": "20000 100000"},
            Container(GIB, 1),
        ),
        (
            VERSION_1,
            {"memory/memory.limit_in_bytes": 4 * GIB, "cpu/cpu.cfs_quota_us": 300000, "cpu/cpu.cfs_period_us": 100000},
            Container(4 * GIB, 3),
        ),
        (
            VERSION_1,
            {
                "memory/docker/abc/memory.limit_in_bytes": 9223372036854771712,
                "cpu/docker/abc/cpu.cfs_quota_us": -1,
                "cpu/docker/abc/cpu.cfs_period_us": 100000,
            },
            MACHINE,
        ),
        ("", {}, MACHINE),
    ],
    ids=["v2", "v2 unlimited", "v2 limited above", "v1", "v1 unlimited", "none"],
)
def test_limits_are_read_from_control_groups(tmp_path, membership, files, expected):
    contents = {"proc/self/cgroup": membership} | {f"sys/fs/cgroup/{name}": f"{text}\n" for name, text in files.items()}
    for name, text in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert within_control_groups(tmp_path, MACHINE.memory, MACHINE.cores) == expected


@pytest.mark.parametrize("share_out", [forked_capacity, spawned_capacity])
def test_every_process_at_its_cap_fits_the_container(share_out):
    for gibibytes, cores in itertools.product([1.25, 2, 3, 4, 8, 16, 64, 512, 4096], [1, 2, 3, 8, 64]):
        capacity = share_out(Container(int(gibibytes * GIB), cores), None)
        assert capacity.most_memory <= gibibytes * GIB
        assert capacity.cap <= capacity.large_cap <= Limits.process_memory
        assert capacity.workers <= cores
        assert capacity.large_runners or capacity.cap == capacity.large_cap


def test_ample_memory_leaves_the_limits_as_they_are():
    capacity = forked_capacity(Container(128 * GIB, 2), None)
    assert (capacity.workers, capacity.running, capacity.cap) == (2, Limits.running, Limits.process_memory)


def deployed_replicas():
    """The bytes and the workers that each file gives a replica."""
    pod = yaml.safe_load((ROOT / "deploy/kubernetes/deployment.yaml").read_text())["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    (workers,) = [setting["value"] for setting in container["env"] if setting["name"] == "DECIBAN_WORKERS"]
    yield int(container["resources"]["limits"]["memory"].removesuffix("Gi")) * GIB, int(workers)
    compose = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]["deciban"]
    workers = compose["environment"]["DECIBAN_WORKERS"].removeprefix("${DECIBAN_WORKERS:-").removesuffix("}")
    yield int(compose["mem_limit"].removesuffix("g")) * GIB, int(workers)


@pytest.mark.parametrize(("memory", "workers"), list(deployed_replicas()), ids=["kubernetes", "compose"])
def test_a_deployed_replica_fits_and_has_room_for_the_largest_propagation(memory, workers):
    capacity = forked_capacity(Container(memory, MACHINE.cores), workers)
    assert capacity.most_memory <= memory
    assert capacity.large_cap > Limits.memory + capacity.inherited


def test_the_docs_give_the_shares_as_they_are():
    page = (ROOT / "docs/deployment.md").read_text()
    for gibibytes in (1, 2, 4, 8, 16):
        capacity = forked_capacity(Container(gibibytes * GIB, 2), None)
        caps = f"{capacity.cap / 1e9:.2f} GB | {capacity.large_cap / 1e9:.2f} GB"
        assert f"| {gibibytes} GiB | {capacity.workers} | {capacity.running} | {caps} |" in page


class ScriptedRunner:
    """A connection to a runner that streams three pieces, or runs out of memory after two if its cap is small."""

    def __init__(self, large_cap):
        self.large_cap = large_cap
        self.sent = []
        self.messages = self.script()

    def script(self):
        yield None  # no process id, so nothing is killed
        yield from (b"1", Reply(b""), b"2")
        if self.sent[0] < self.large_cap:
            yield ServiceError(422, "out-of-memory", "")
        yield from (b"3", None)

    def send(self, message):
        self.sent.append(message)

    def recv(self):
        return next(self.messages)

    def recv_bytes(self):
        raise EOFError

    def poll(self, _seconds):
        return True

    def close(self):
        pass


@pytest.mark.system  # only Linux caps a process's memory
def test_a_batch_that_outgrows_its_share_goes_on_where_it_stopped():
    capacity = forked_capacity(Container(8 * GIB, 2), None)
    pool = Pool(lambda: ScriptedRunner(capacity.large_cap), capacity, LargeTurns(1), ready=0)
    assert list(pool.perform(Request("/v1/batch", b"", None, b"")).body) == [b"1", b"2", b"3"]


@pytest.mark.system
def test_large_requests_take_turns_and_one_too_large_is_always_refused():
    memory = 2_500_000_000
    capacity = forked_capacity(Container(memory, 2), 2)
    large = json.dumps(rig.entangled(28))  # about 0.6 GB: over a share, and under a large turn
    too_large = json.dumps(rig.entangled(29))  # about 2 GB
    options = ("--workers", "2", "--total-memory", str(memory))
    with serving(*options, DECIBAN_MAX_WAITING_SECONDS="60") as (address, process):
        with concurrent.futures.ThreadPoolExecutor(4) as threads:
            answers = [threads.submit(ask, address, body) for body in (large, too_large, large, rig.BODY)]
            most_large = 0
            while not all(answer.done() for answer in answers):
                most_large = max(most_large, caps_of_runners(process).count(capacity.large_cap))
                time.sleep(0.05)
        first, refused, second, small = (answer.result() for answer in answers)
        assert most_large == 1
        assert first.log10_lr == second.log10_lr
        assert small.log10_lr == 3
        assert refused.refusal == (422, "out-of-memory")
        assert f"{capacity.large_cap:,}" in refused.body.decode()
        assert ask(address, too_large).body == refused.body


def caps_of_runners(process):
    """Those of the runners that are still there after all have been read, and so were there together."""
    caps = {}
    for pid in rig.generations(process.pid)[2]:
        with contextlib.suppress(ProcessLookupError):
            caps[pid] = resource.prlimit(pid, resource.RLIMIT_DATA)[0]
    living = rig.living()
    return [cap for pid, cap in caps.items() if pid in living]
