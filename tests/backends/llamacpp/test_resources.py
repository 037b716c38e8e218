import os
import sys

import pytest

from pytest_execugraph.backends.llamacpp import resources
from pytest_execugraph.backends.llamacpp.resources import total_memory, usable_cpus
from pytest_execugraph.base.backend import BackendOptions

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's files")


@pytest.mark.parametrize(
    ("files", "cpus"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu.max": "1600000 100000"}, 8),
        ({"cpu.max": "50000 100000"}, 1),
        ({"pod/cpu.max": "250000 100000", "pod/job/cpu.max": "400000 100000"}, 2),
        ({"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
    ],
)
def test_the_tightest_limit_counts(tmp_path, monkeypatch, files, cpus):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(8)))
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": "0::/pod/job\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert usable_cpus(tmp_path) == cpus


@pytest.mark.parametrize(
    ("allowed", "cores"), [(range(6), 4), ([0, 1], 1), ([0, 2], 2), ([1, 2, 3, 5], 3)]
)
def test_the_hyperthreads_of_a_core_count_once(tmp_path, monkeypatch, allowed, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(allowed))
    # Two cores with two threads each, and two with one.
    for cpu, siblings in enumerate(["0-1", "0-1", "2-3", "2-3", "4", "5"]):
        topology = tmp_path / f"sys/devices/system/cpu/cpu{cpu}/topology"
        topology.mkdir(parents=True)
        (topology / "thread_siblings_list").write_text(f"{siblings}\n")
    assert usable_cpus(tmp_path) == cores


@pytest.mark.parametrize(
    ("threads", "shares"),
    [(None, [5]), (None, [3, 2]), (None, [1] * 6), (8, [8]), (3, [2, 1])],
)
def test_workers_split_the_threads(monkeypatch, threads, shares):
    monkeypatch.setattr(resources, "usable_cpus", lambda: 5)
    for worker, share in enumerate(shares):
        options = BackendOptions(threads=threads, worker=worker, workers=len(shares))
        assert resources.share_of_threads(options) == share


@pytest.mark.parametrize("file", ["memory.max", "memory/memory.limit_in_bytes"])
def test_a_container_limit_lowers_the_memory(tmp_path, file):
    physical = total_memory(tmp_path)
    limit = tmp_path / "sys/fs/cgroup" / file
    limit.parent.mkdir(parents=True)
    for text, expected in [("1000000", 1_000_000), ("max", physical), (2**63, physical)]:
        limit.write_text(f"{text}\n")
        assert total_memory(tmp_path) == expected
