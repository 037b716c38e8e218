"""How much memory and how many CPUs this process has for a model, in a container too."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from pytest_execugraph import BackendOptions

# Where a container sees its own memory limit, with control groups of version 2 and 1.
_MEMORY_LIMITS = ("sys/fs/cgroup/memory.max", "sys/fs/cgroup/memory/memory.limit_in_bytes")


def total_memory(root: Path = Path("/")) -> int:
    """Return the machine's memory in bytes, or the container's limit if that is lower.

    Free memory would make the choice of a model depend on what else happens to be running.
    """
    if sys.platform != "linux":
        import psutil

        return int(psutil.virtual_memory().total)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for name in _MEMORY_LIMITS:
        with suppress(ValueError):  # without a limit, the file is missing or says "max"
            memory = min(memory, int(_read(root / name)))
    return memory


def usable_cpus(root: Path = Path("/")) -> int:
    """Return the physical cores that this process may use, by affinity and container quota.

    A second thread on a core only competes for the same vector units. Threads beyond the quota are
    throttled, and all the others then wait for them.
    """
    if sys.platform != "linux":
        import psutil

        return int(psutil.cpu_count(logical=False) or 1)
    cores = set()
    for cpu in os.sched_getaffinity(0):
        # The hyperthreads of one core all have the same list. Some sandboxes hide the topology.
        siblings = _read(root / f"sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        cores.add(siblings or cpu)
    return max(1, int(min([len(cores), *_cpu_quotas(root)])))


def share_of_threads(options: BackendOptions) -> int:
    """Return this worker's share of the threads that the user asks for, or else of the cores.

    llama.cpp's threads wait for each other, so having more of them than cores is very slow.
    """
    each, spare = divmod(options.threads or usable_cpus(), options.workers)
    return max(1, each + 1 if options.worker < spare else each)


def _cpu_quotas(root: Path) -> list[float]:
    """Return the quotas, in CPUs, of this process's control group and its ancestors."""
    mount = root / "sys/fs/cgroup"
    groups = {Path()}
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            group = Path(path.lstrip("/"))
            groups |= {group, *group.parents}
    quotas = []
    for group in groups:
        old = mount / "cpu" / group
        version_1 = f"{_read(old / 'cpu.cfs_quota_us')} {_read(old / 'cpu.cfs_period_us')}"
        version_2 = _read(mount / group / "cpu.max")
        match (version_2 or version_1).split():
            case [quota, period] if quota.isdigit():  # no limit is "max" or -1
                quotas.append(int(quota) / int(period))
    return quotas


def _read(path: Path) -> str:
    """Return a file's text, or "" if this system has no such file."""
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""
